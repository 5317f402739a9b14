import { parseNumeral } from '@decant/core';
import type { Document } from 'mongodb';
import { BSON, isNull, isNumber, type RawValue, valueAt } from '../bson/elements.ts';
import { driverValueOf } from '../bson/to-driver.ts';
import { textOfRaw } from '../bson/to-text.ts';

/** The paths of the fields that make up a key. */
export type KeyPaths = readonly (readonly string[])[];

export const ID_PATHS: KeyPaths = [['_id']];
const NULL: RawValue = { type: BSON.null, bytes: Buffer.alloc(0) };
/** The server plans each branch of an `$or` by itself, and slows down with thousands. */
const MOST_BRANCHES = 500;

function valuesOf(document: Buffer, paths: KeyPaths): RawValue[] {
  return paths.map((path) => valueAt(document, path) ?? NULL);
}

function identityOf(value: RawValue): string {
  if (isNull(value.type)) return 'null';
  if (!isNumber(value.type)) return `${value.type} ${value.bytes.toString('base64')}`;
  // The server takes numbers of different types for equal.
  const text = textOfRaw(value, 'decimal');
  const numeral = parseNumeral(text);
  return numeral ? `${numeral.negative ? '-' : '+'}${numeral.digits}e${numeral.point}` : text;
}

/** The same text for documents with the same key, and for no others. */
export function keyOf(document: Buffer, paths: KeyPaths): string {
  return valuesOf(document, paths).map(identityOf).join();
}

/** A key as people would write it: `id = 7`. */
export function describeKey(document: Buffer, paths: KeyPaths): string {
  const parts = valuesOf(document, paths).map((value) => textOfRaw(value, 'json').slice(0, 100));
  return paths.map((path, index) => `${path.join('.')} = ${parts[index]}`).join(', ');
}

/** Filters that find the documents with the same keys as these. They may find others too, as under a collation. */
export function* filtersFor(documents: readonly Buffer[], paths: KeyPaths): Generator<Document> {
  const names = paths.map((path) => path.join('.'));
  const keys = documents.map((document) => valuesOf(document, paths));
  // $in would run a regular expression, and refuses a document that looks like an operator.
  const isPlain = ([{ type }]: RawValue[]): boolean => type !== BSON.regex && type !== BSON.object;
  if (keys.length > 0 && paths.length === 1 && keys.every(isPlain)) {
    yield { [names[0]]: { $in: keys.map(([value]) => driverValueOf(value)) } };
    return;
  }
  const branchFor = (values: RawValue[]): Document =>
    Object.fromEntries(values.map((value, index) => [names[index], { $eq: driverValueOf(value) }]));
  for (let first = 0; first < keys.length; first += MOST_BRANCHES) {
    yield { $or: keys.slice(first, first + MOST_BRANCHES).map(branchFor) };
  }
}
