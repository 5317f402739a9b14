import { given, quote, RunError, type WriteRequest } from '@decant/core';
import type { Hint } from '../server/catalog.ts';
import { isAddressable } from '../server/collections.ts';
import { pathOf } from './existing.ts';
import type { StoredField } from './stored-field.ts';

/** How the rows of one load become documents. */
export interface Layout {
  readonly stored: readonly StoredField[];
  /** The names of the fields that identify a row in this load. There may be none, except in an upsert. */
  readonly key: readonly string[];
  /** The fields that may not turn to text, because the collection has values for them. */
  readonly fixed: readonly StoredField[];
  /** The fields that the collection doesn't have yet, or has with a narrower type. */
  readonly changed: readonly StoredField[];
}

export function hasOwnIds({ stored }: Layout): boolean {
  return stored.some(({ path }) => path[0] === '_id');
}

export function hintOf({ field, path, isText }: StoredField): Hint {
  const { name, type, nullable, primaryKey, scalars, label, description, unit, analyticalType, spelling } = field;
  const storage = { isText: isText || undefined, isNested: path.length > 1 || undefined };
  return given({
    name,
    type,
    nullable,
    primaryKey,
    scalars,
    label,
    description,
    unit,
    analyticalType,
    spelling,
    ...storage,
  });
}

export function checkNames({ fields }: WriteRequest): void {
  const bad = fields.find(({ name }) => name.includes('\0') || !name.isWellFormed());
  if (bad) throw new RunError('UNSUPPORTED', `BSON can't hold the name ${quote(bad.name)}.`, { hint: 'Use --rename.' });
}

/** The error for a key that MongoDB can't index, if this is one. */
export function faultOfKey(key: readonly string[], { expand }: WriteRequest): RunError | undefined {
  const name = key.find((part) => !pathOf(part, expand).every(isAddressable));
  if (name === undefined) return undefined;
  return new RunError('UNSUPPORTED', `MongoDB can't index ${quote(name)}, so it can't be part of a key.`, {
    hint: 'Use --rename to take out the dot or the $, or --expand to nest it.',
  });
}

export function noKey(): RunError {
  return new RunError('INVALID_OPTION', 'An upsert needs a key.', { hint: 'Name its fields with --key.' });
}
