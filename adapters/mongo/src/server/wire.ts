// The driver's public interface takes and gives only objects, which is several times slower and can't express every
// BSON value. This file alone reaches behind it, so package.json holds the driver to one minor version.
import { createRequire } from 'node:module';
import { RunError } from '@decant/core';
import type { Abortable, AggregateOptions, ClientSession, Document } from 'mongodb';
import { documentsIn, valueAt } from '../bson/elements.ts';
import type { Server } from './server.ts';

/** A section of a message that holds documents end to end. */
interface DocumentSequence {
  push(document: Document, bytes: Uint8Array): number;
}

/** The reply that a cursor is giving out. */
interface CursorReply {
  toBytes(): Uint8Array;
  clear(): void;
}

const { DocumentSequence }: { DocumentSequence: new (field: string) => DocumentSequence } = createRequire(
  import.meta.url,
)('mongodb/lib/cmap/commands.js');

const DOCUMENTS_PER_REPLY = 4000;
const FIELD_OF = { insert: 'documents', update: 'updates', delete: 'deletes' } as const;

/** Survives a crash or a change of primary, whatever the URL asks for. */
export const DURABLE = { writeConcern: { w: 'majority' } } as const;

/** A statement that the server did not run. */
export interface Refusal {
  readonly index: number;
  readonly code: number;
  readonly errmsg: string;
  readonly errInfo?: Document;
  readonly keyPattern?: Document;
}

export interface WriteResult {
  /** The documents that were inserted, matched or deleted. */
  readonly count: number;
  readonly refusals: readonly Refusal[];
}

export interface WriteSettings {
  /** An open transaction. */
  readonly session?: ClientSession;
  /** Marks the operation in the server's list of those under way. */
  readonly comment?: string;
  readonly bypassDocumentValidation?: boolean;
  /** False goes on after a refusal. */
  readonly ordered?: boolean;
}

/** Runs statements, given as BSON end to end, in order until one is refused. */
export async function write(
  server: Server,
  command: keyof typeof FIELD_OF,
  collection: string,
  statements: Buffer,
  { session, ...settings }: WriteSettings,
): Promise<WriteResult> {
  const sequence = new DocumentSequence(FIELD_OF[command]);
  sequence.push({}, statements);
  const reply = await server.db.command(
    {
      [command]: collection,
      [FIELD_OF[command]]: sequence,
      ...settings,
      ...(!session && DURABLE),
      ...(command !== 'delete' && server.keepsEmptyTimestamps && { bypassEmptyTsReplacement: true }),
    },
    { session, bsonRegExp: true },
  );
  if (reply.writeConcernError)
    throw new RunError('STORE_FAILED', `A write was not confirmed: ${reply.writeConcernError.errmsg}.`);
  return { count: reply.n, refusals: reply.writeErrors ?? [] };
}

/** The results of a pipeline, as one BSON array of documents for each of the server's replies. */
export async function* scan(
  { db }: Server,
  collection: string,
  pipeline: readonly Document[],
  options: AggregateOptions & Abortable = {},
): AsyncGenerator<Buffer> {
  const cursor = db.collection(collection).aggregate([...pipeline], { batchSize: DOCUMENTS_PER_REPLY, ...options });
  let next = cursor.hasNext();
  try {
    while (await next) {
      const reply = (cursor as unknown as { documents: CursorReply }).documents;
      const { buffer, byteOffset, length } = reply.toBytes();
      const bytes = Buffer.from(buffer, byteOffset, length);
      const array = valueAt(bytes, ['cursor', 'nextBatch']) ?? valueAt(bytes, ['cursor', 'firstBatch']);
      if (!array) throw new RunError('STORE_FAILED', "The server's reply has no documents.");
      reply.clear();
      // The server works ahead, except in a transaction, which runs one operation at a time.
      const waits = options.session?.inTransaction();
      if (!waits) next = cursor.hasNext();
      next.catch(() => {});
      yield array.bytes;
      if (waits) next = cursor.hasNext();
    }
  } finally {
    await next.catch(() => {});
    await cursor.close();
  }
}

/** A writer must see what is there now, whatever the URL prefers for reading. */
export const CURRENT = { readPreference: 'primary', readConcern: { level: 'local' } } as const;

/** Like `scan`, for a writer. */
export async function* scanCurrent(
  server: Server,
  collection: string,
  pipeline: readonly Document[],
  session?: ClientSession,
): AsyncGenerator<Buffer[]> {
  const options = session ? { session, readPreference: CURRENT.readPreference } : CURRENT;
  for await (const array of scan(server, collection, pipeline, options)) yield documentsIn(array);
}
