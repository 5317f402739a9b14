import type { Document, UUID } from 'mongodb';
import type { Server } from './server.ts';

/** Every collection that Decant keeps for itself starts with this. */
export const OWN_PREFIX = '_decant.';

/** For definitions that are passed on to a replacement, in which numbers and patterns must keep their types. */
export const EXACT_TYPES = { promoteValues: false, bsonRegExp: true } as const;

export interface CollectionInfo {
  readonly name: string;
  /** `collection`, `view` or `timeseries`. */
  readonly type: string;
  readonly options: Document;
  /** Follows a collection through renames. A view has none. */
  readonly uuid?: UUID;
}

export function isReserved(name: string): boolean {
  return name.startsWith(OWN_PREFIX) || name.startsWith('system.');
}

/** Whether filters, sorts and indexes would take this name for one key. */
export function isAddressable(name: string): boolean {
  return name !== '' && !name.startsWith('$') && !name.includes('.');
}

/** Needs no more than the right to read some collection. */
export async function collectionNames({ db }: Server): Promise<string[]> {
  const listed = await db.listCollections({}, { nameOnly: true, authorizedCollections: true }).toArray();
  return listed.map(({ name }) => name).sort();
}

export async function collectionInfo({ db }: Server, name: string): Promise<CollectionInfo | undefined> {
  const [found] = await db.listCollections({ name }, { nameOnly: false, ...EXACT_TYPES }).toArray();
  return (
    found && { name, type: found.type ?? 'collection', options: found.options ?? {}, uuid: found.info?.uuid?.toUUID() }
  );
}

export function isSameCollection(info: CollectionInfo | undefined, uuid: UUID | undefined): boolean {
  return uuid !== undefined && (info?.uuid?.equals(uuid) ?? false);
}
