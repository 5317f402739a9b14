import { type Field, RunError } from '@decant/core';
import type { Collection, UUID } from 'mongodb';
import { type CollectionInfo, collectionInfo, OWN_PREFIX } from './collections.ts';
import { CODE, hasCode } from './errors.ts';
import type { Server } from './server.ts';
import { CURRENT, DURABLE } from './wire.ts';

export const CATALOG = `${OWN_PREFIX}fields`;
const VERSION = 1;

/** What BSON can't say about a field. Anyone may change the documents, so it counts only while they agree with it. */
export interface Hint
  extends Pick<
    Field,
    | 'name'
    | 'type'
    | 'nullable'
    | 'primaryKey'
    | 'scalars'
    | 'label'
    | 'description'
    | 'unit'
    | 'analyticalType'
    | 'spelling'
  > {
  /** Its values are stored as text, since BSON's type couldn't hold them all. */
  readonly isText?: boolean;
  /** Its dotted name is a path through nested documents. */
  readonly isNested?: boolean;
}

export interface Hints {
  readonly fields: readonly Hint[];
  /** The rows had no `_id`, so the one in each document is not a field. */
  readonly hasGeneratedIds: boolean;
}

export const NO_HINTS: Hints = { fields: [], hasGeneratedIds: false };

/** It goes by the collection's UUID, so the rename that publishes a collection publishes its entry too. */
export interface CatalogEntry extends Hints {
  readonly _id: UUID;
  readonly version: number;
}

export function catalogOf({ db }: Server): Collection<CatalogEntry> {
  return db.collection(CATALOG, { ...CURRENT, ...DURABLE, ignoreUndefined: true });
}

export function catalogEntry(uuid: UUID, { fields, hasGeneratedIds }: Hints): CatalogEntry {
  return { _id: uuid, version: VERSION, hasGeneratedIds, fields };
}

export function newerFormat(what: string): RunError {
  return new RunError('UNSUPPORTED', `${what} was written by a newer version of Decant.`, {
    hint: 'Upgrade to use it.',
  });
}

export async function hintsFor(server: Server, info: CollectionInfo | undefined): Promise<Hints> {
  if (!info?.uuid) return NO_HINTS;
  const entry = await catalogOf(server).findOne({ _id: info.uuid }, { readPreference: 'primaryPreferred' });
  if (entry && entry.version !== VERSION) throw newerFormat(`Its entry in ${CATALOG}`);
  return entry ?? NO_HINTS;
}

/** Drops a collection and its hints. */
export async function dropCollection(server: Server, name: string): Promise<void> {
  const info = await collectionInfo(server, name);
  await server.db.dropCollection(name, DURABLE).catch((error) => {
    if (!hasCode(error, CODE.namespaceNotFound)) throw error;
  });
  if (info?.uuid) await catalogOf(server).deleteOne({ _id: info.uuid });
}
