import type { Document } from 'mongodb';
import { uniqueKeysOf } from './existing.ts';
import type { Target } from './target.ts';

/** The indexes of a collection that is made anew: those of the old one, and a unique one for the key. */
export function indexesFor({ layout: { key }, existing }: Target): Document[] {
  const old = existing?.indexes ?? [];
  // An index that lists no collation has the simple one, and would inherit the collection's if made again like that.
  const simple = existing?.info.options.collation && { collation: { locale: 'simple' } };
  const kept = old
    .filter(({ name, clustered }) => name !== '_id_' && !clustered)
    .map(({ ns: _, ...index }) => ({ ...simple, ...index }));
  const isKey = (names: readonly string[]): boolean =>
    names.length === key.length && names.every((name) => key.includes(name));
  if (key.length === 0 || [['_id'], ...uniqueKeysOf(old)].some(isKey)) return kept;
  return [...kept, { name: `${key.join('_')}_key`, key: new Map(key.map((name) => [name, 1])), unique: true }];
}
