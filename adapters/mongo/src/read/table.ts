import {
  type Field,
  namesOf,
  primaryKeyOf,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  Spool,
  type Table,
  throwIfAborted,
  withPrimaryKey,
} from '@decant/core';
import type { ClientSession, Document } from 'mongodb';
import { type Hints, hintsFor, NO_HINTS } from '../server/catalog.ts';
import { type CollectionInfo, collectionInfo } from '../server/collections.ts';
import { CODE, hasCode } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { scan } from '../server/wire.ts';
import { Decoder, type DecoderSettings } from './decoder.ts';
import type { Finding } from './finding.ts';
import { limitStages, selectStages, sinceStages } from './pushdown.ts';
import { passesDocuments, stagesOf } from './query.ts';
import { DocumentSurvey, SAMPLE_SIZE } from './survey.ts';

/** What to read. */
interface Source {
  readonly server: Server;
  readonly collection: string;
  readonly request: ReadRequest;
  readonly stages: readonly Document[];
  readonly hints: Hints;
  /** Its rows are a collection's own documents, so `_id` is their key. */
  readonly isStored: boolean;
}

/** Documents that have been read once, and put aside. */
interface Capture {
  readonly spool: Spool;
  readonly survey: DocumentSurvey;
}

async function describe(server: Server, collection: string): Promise<[CollectionInfo | undefined, Hints]> {
  try {
    const info = await collectionInfo(server, collection);
    return [info, await hintsFor(server, info)];
  } catch (error) {
    // A user who may read only the one collection gets the types that BSON has.
    if (hasCode(error, CODE.unauthorized)) return [undefined, NO_HINTS];
    throw error;
  }
}

async function capture(
  { server, collection, request, stages, hints }: Source,
  session?: ClientSession,
): Promise<Capture> {
  const { signal, expand = false } = request;
  const pipeline = [...stages, ...sinceStages(request, hints), ...limitStages(request), ...selectStages(request)];
  const spool = new Spool();
  const survey = new DocumentSurvey(hints, expand);
  try {
    for await (const array of scan(server, collection, pipeline, { session, signal, allowDiskUse: true })) {
      throwIfAborted(signal);
      survey.observe(array);
      spool.add(array);
    }
    return { spool, survey };
  } catch (error) {
    spool.close();
    throw error;
  }
}

async function captureConsistently(source: Source, snapshot: ClientSession | undefined): Promise<Capture> {
  try {
    return await capture(source, snapshot);
  } catch (error) {
    if (!snapshot || !hasCode(error, CODE.snapshotTooOld, CODE.snapshotUnavailable, CODE.invalidOptions)) throw error;
    const captured = await capture(source);
    source.request.notify({
      code: 'NO_SNAPSHOT',
      message: `The server could not keep a snapshot of ${quote(source.collection)}, so the rows may include changes made while it was read.`,
    });
    return captured;
  }
}

/** Fields that the rows which were read don't have, or have no value for, but the rest of the collection may. */
async function completed(source: Source, findings: readonly Finding[]): Promise<readonly Finding[]> {
  const { server, collection, request, stages, hints } = source;
  const { select, since, signal, expand = false } = request;
  const byName = new Map(findings.map((finding) => [finding.field.name, finding]));
  const addFrom = async (limit: Document[]): Promise<void> => {
    const survey = new DocumentSurvey(hints, expand);
    await survey.observeAll(scan(server, collection, [...stages, ...limit], { signal, allowDiskUse: true }));
    for (const { field, ...rest } of survey.conclude(survey.rowCount === 0)) {
      const known = byName.get(field.name);
      if (known?.kinds.length) continue;
      byName.set(field.name, {
        ...rest,
        field: { ...field, nullable: known?.field.nullable, primaryKey: known?.field.primaryKey },
      });
    }
  };
  const lacks = (): boolean => [...(select ?? []), ...(since ? [since.field] : [])].some((name) => !byName.has(name));
  if (since || lacks()) await addFrom([{ $limit: SAMPLE_SIZE }]);
  if (lacks()) await addFrom([]);
  return [...byName.values()];
}

function withKey(fields: readonly Field[], { hints, isStored }: Source): Field[] {
  const hinted = primaryKeyOf(hints.fields);
  if (hinted.length > 0 && primaryKeyOf(fields).length === hinted.length) return [...fields];
  return withPrimaryKey(fields, isStored && namesOf(fields).includes('_id') ? ['_id'] : []);
}

function report({ request: { notify } }: Source, findings: readonly Finding[], hidesIds: boolean): void {
  for (const { field, hasFarDate } of findings) {
    if (!hasFarDate || field.type !== 'string') continue;
    const message = `${quote(field.name)} is read as text, because it has dates outside the years 1 to 9999.`;
    notify({ code: 'KEPT_AS_TEXT', message, field: field.name });
  }
  if (!hidesIds) return;
  notify({
    code: 'GENERATED_ID_SKIPPED',
    message: '"_id" is not read as a field, because the load that wrote these rows added it. --select can name it.',
  });
}

/**
 * A collection has no declared fields, so every document is looked at before the first is delivered. They are read
 * once and spooled: a second reading could find other fields, and a slow target would let the cursor expire.
 */
export async function readTable(
  server: Server,
  collection: string,
  request: ReadRequest,
  snapshot?: ClientSession,
): Promise<Table> {
  const { query, parameters, select, expand = false } = request;
  if (parameters?.length) throw new RunError('INVALID_OPTION', 'A MongoDB query takes no parameters.');
  const stages = query === undefined ? [] : stagesOf(query);
  const [info, ownHints] = await describe(server, collection);
  const passes = passesDocuments(stages);
  const hints = passes ? ownHints : NO_HINTS;
  const source: Source = {
    server,
    collection,
    request,
    stages,
    hints,
    isStored: passes && info?.type === 'collection',
  };
  const { spool, survey } = await captureConsistently(source, snapshot);
  try {
    const all = await completed(source, survey.conclude(survey.rowCount === 0));
    const isAddedId = ({ field, kinds }: Finding): boolean =>
      field.name === '_id' && hints.hasGeneratedIds && !select?.includes('_id') && String(kinds) === 'objectId';
    const findings = all.filter((finding) => !isAddedId(finding));
    const hidesIds = !select && findings.length < all.length;
    report(source, findings, hidesIds);
    const settings: DecoderSettings = { expands: expand, isOfWholeDocuments: source.isStored && !select, hidesIds };
    return {
      fields: withKey(
        findings.map(({ field }) => field),
        source,
      ),
      facts: { format: 'mongodb' },
      ...spooledRows(spool, survey.rowCount, () => new Decoder(findings, settings)),
    };
  } catch (error) {
    spool.close();
    throw error;
  }
}

function spooledRows(spool: Spool, rowCount: number, newDecoder: () => Decoder): Table {
  let rowsRead = 0;
  return {
    async *batches(): AsyncGenerator<RawBatch> {
      const decoder = newDecoder();
      const next = spool.reader();
      rowsRead = 0;
      for (let array = next(); array; array = next()) {
        for (const batch of decoder.decode(array)) {
          rowsRead += batch.positions.length;
          yield batch;
        }
      }
    },
    fractionRead: () => rowsRead / Math.max(1, rowCount),
    close: async () => spool.close(),
  };
}
