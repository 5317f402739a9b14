import { DataError, listNames, type Place, placeOf, quote, RunError } from '@decant/core';
import type { Document } from 'mongodb';
import { splitDocuments } from '../bson/elements.ts';
import { CODE } from '../server/errors.ts';
import type { Refusal } from '../server/wire.ts';
import { describeKey, type KeyPaths, keyOf } from './keys.ts';
import type { Parcel } from './parcels.ts';

/** A document, and the row that it came from if it came from one. */
export interface Culprit {
  readonly document: Buffer;
  readonly place?: Place;
}

/** BadValue, Overflow, DollarPrefixedFieldName, InvalidIdField, CannotIndexParallelArrays, and a bad geometry. */
const CODES_OF_BAD_VALUES = [2, 15, 52, 53, 171, 16755];

export function culpritIn({ bytes, origin, positions }: Parcel, index: number): Culprit {
  return { document: splitDocuments(bytes)[index], place: placeOf(origin, positions[index]) };
}

function firstRowWith(key: string, paths: KeyPaths, parcels: Iterable<Parcel>): Place | undefined {
  for (const { bytes, origin, positions } of parcels) {
    const index = splitDocuments(bytes).findIndex((document) => keyOf(document, paths) === key);
    if (index >= 0) return placeOf(origin, positions[index]);
  }
  return undefined;
}

/** The error for a key that is taken, by an earlier row or else by a document of the collection. */
export function duplicateKey(
  collection: string,
  { document, place }: Culprit,
  paths: KeyPaths,
  parcels: Iterable<Parcel>,
): DataError {
  const first = firstRowWith(keyOf(document, paths), paths, parcels);
  let holder = 'another document';
  if (first && JSON.stringify(first) !== JSON.stringify(place)) {
    holder = first.line ? `line ${first.line}` : `row ${first.row}`;
    if (first.dataset !== place?.dataset) holder += ` of ${first.dataset}`;
  }
  const reason = `The key ${describeKey(document, paths)} must be unique in ${quote(collection)}, but ${holder} has it too.`;
  return new DataError('CONSTRAINT_VIOLATED', reason, place);
}

/** The fields that a validator's report mentions. */
function fieldsIn(report: unknown): string[] {
  if (typeof report !== 'object' || report === null) return [];
  const { propertyName, missingProperties, additionalProperties }: Document = report;
  const own = [propertyName, missingProperties, additionalProperties].flat().filter((name) => typeof name === 'string');
  const inner = Object.entries(report).flatMap(([key, item]) => (key === 'consideredValue' ? [] : fieldsIn(item)));
  return [...new Set([...own, ...inner])];
}

/** Says in the source's terms why the server refused a document. */
export function refusalError(collection: string, refusal: Refusal, culprit: Culprit, parcels: Iterable<Parcel>): Error {
  const { code, errmsg, errInfo, keyPattern } = refusal;
  if (code === CODE.duplicateKey) {
    const paths = Object.keys(keyPattern ?? { _id: 1 }).map((name) => name.split('.'));
    return duplicateKey(collection, culprit, paths, parcels);
  }
  if (code === CODE.documentValidationFailure) {
    const fields = fieldsIn(errInfo);
    const why = fields.length > 0 ? `, because of ${listNames(fields)}` : '';
    return new DataError(
      'CONSTRAINT_VIOLATED',
      `The validator of ${quote(collection)} refuses the row${why}.`,
      culprit.place,
    );
  }
  const reason = `MongoDB refuses the row for ${quote(collection)}: ${errmsg.slice(0, 300)}.`;
  if (CODES_OF_BAD_VALUES.includes(code)) return new DataError('BAD_VALUE', reason, culprit.place);
  return new RunError('STORE_FAILED', reason, culprit.place);
}

export function changedMeanwhile(what: string): RunError {
  return new RunError('CHANGED_MEANWHILE', `Something else ${what} during the load.`, { hint: 'Run the load again.' });
}
