import { namesOf, quote, RunError, unpairedFields, type WriteRequest } from '@decant/core';
import type { Document } from 'mongodb';
import type { Finding } from '../read/finding.ts';
import { DocumentSurvey, SAMPLE_SIZE } from '../read/survey.ts';
import { type Hints, hintsFor } from '../server/catalog.ts';
import { type CollectionInfo, collectionInfo, EXACT_TYPES, isAddressable, isReserved } from '../server/collections.ts';
import type { Server } from '../server/server.ts';
import { CURRENT, scan } from '../server/wire.ts';

const MOST_NAMESPACE_BYTES = 255;

interface Sample {
  readonly findings: readonly Finding[];
  readonly isEmpty: boolean;
  /** The findings come from some of its documents only. */
  readonly isSampled: boolean;
}

/** A collection that is about to be written. */
export interface Existing extends Sample {
  readonly info: CollectionInfo;
  readonly hints: Hints;
  readonly indexes: readonly Document[];
}

/** The keys that lead to a field in a document. A name such as `No.` is not a path. */
export function pathOf(name: string, expands: boolean | undefined): string[] {
  const keys = name.split('.');
  return expands && !keys.includes('') ? keys : [name];
}

function unwritableKind({ type, options }: CollectionInfo): string | undefined {
  if (type !== 'collection') return type === 'timeseries' ? 'time series' : type;
  if (options.capped) return 'capped collection';
  return options.encryptedFields && 'collection with encrypted fields';
}

/** Looks at the first and the last documents, and at others only for the fields that those say nothing about. */
async function sample(server: Server, name: string, hints: Hints, request: WriteRequest): Promise<Sample> {
  const survey = new DocumentSurvey(hints, request.expand ?? false);
  const observe = (...stages: Document[]): Promise<void> =>
    survey.observeAll(scan(server, name, stages, { ...CURRENT, signal: request.signal }));
  const limit = { $limit: SAMPLE_SIZE };
  await observe(limit);
  const isSampled = survey.rowCount === SAMPLE_SIZE;
  if (isSampled) await observe({ $sort: { _id: -1 } }, limit);
  if (isSampled && request.mode !== 'replace') {
    const hinted = namesOf(hints.fields);
    const known = survey
      .conclude(true)
      .flatMap(({ field, kinds }) => (kinds.length > 0 || hinted.includes(field.name) ? field : []));
    const paths = unpairedFields(request.fields, known).map((field) => pathOf(field.name, request.expand));
    if (!paths.flat().every(isAddressable)) await observe();
    else for (const path of paths) await observe({ $match: { [path.join('.')]: { $ne: null } } }, limit);
  }
  return { findings: survey.conclude(true), isEmpty: survey.rowCount === 0, isSampled };
}

export async function existingCollection(
  server: Server,
  name: string,
  request: WriteRequest,
): Promise<Existing | undefined> {
  if (isReserved(name) || /[$\0]|^\.|\.$|\.\./.test(name)) {
    throw new RunError('INVALID_OPTION', `${quote(name)} can't be the name of a collection.`, {
      hint: 'It may have no $ and no dot at either end, and may not start with "system." or "_decant.".',
    });
  }
  // The server would refuse it only at the rename, when other targets may have committed.
  if (Buffer.byteLength(`${server.db.databaseName}.${name}`) > MOST_NAMESPACE_BYTES) {
    throw new RunError('INVALID_OPTION', `${quote(name)} is too long for the name of a collection.`, {
      hint: `With the database's name and a dot, it may have ${MOST_NAMESPACE_BYTES} bytes.`,
    });
  }
  const info = await collectionInfo(server, name);
  if (!info) return undefined;
  const kind = unwritableKind(info);
  if (kind) throw new RunError('UNSUPPORTED', `It is a ${kind}, which can't be written all or nothing.`);
  const hints = await hintsFor(server, info);
  const indexes = await server.db
    .collection(name)
    .listIndexes({ ...EXACT_TYPES, readPreference: 'primary' })
    .toArray();
  return { info, hints, indexes, ...(await sample(server, name, hints, request)) };
}

/** The fields of each index that makes every document's key unique. */
export function uniqueKeysOf(indexes: readonly Document[]): string[][] {
  const unique = indexes.filter((index) => index.name === '_id_' || (index.unique && !index.partialFilterExpression));
  return unique.map(({ key }) => Object.keys(key));
}
