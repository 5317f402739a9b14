// The layout of BSON (bsonspec.org): a document is its length, elements of a type, a name and a value, and a zero.
import { DataError } from '@decant/core';

/** The types, by the names that MongoDB's `$type` has for them. */
export const BSON = {
  double: 1,
  string: 2,
  object: 3,
  array: 4,
  binData: 5,
  undefined: 6,
  objectId: 7,
  bool: 8,
  date: 9,
  null: 10,
  regex: 11,
  dbPointer: 12,
  javascript: 13,
  symbol: 14,
  javascriptWithScope: 15,
  int: 16,
  timestamp: 17,
  long: 18,
  decimal: 19,
  maxKey: 127,
  minKey: 255,
} as const;

/** In place of a type, for a field that a document doesn't have. */
export const ABSENT = 0;
export const UUID_SUBTYPE = 4;
export const EMPTY_DOCUMENT = Buffer.of(5, 0, 0, 0, 0);
export const MOST_DOCUMENT_BYTES = 16 << 20;

export interface RawValue {
  readonly type: number;
  readonly bytes: Buffer;
}

export type Element = readonly [name: string, value: RawValue];

export function isNull(type: number): boolean {
  return type === ABSENT || type === BSON.null || type === BSON.undefined;
}

export function isNumber(type: number): boolean {
  return type === BSON.int || type === BSON.long || type === BSON.double || type === BSON.decimal;
}

export function int32At(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** Rounded beyond 2^53. */
export function int64At(bytes: Uint8Array, at: number): number {
  return int32At(bytes, at + 4) * 2 ** 32 + (int32At(bytes, at) >>> 0);
}

export function isUuidAt(bytes: Uint8Array, at: number): boolean {
  return bytes[at + 4] === UUID_SUBTYPE && int32At(bytes, at) === 16;
}

export function stringAt(bytes: Buffer, at: number): string {
  return bytes.toString('utf8', at + 4, at + 3 + int32At(bytes, at));
}

export function binaryAt(bytes: Buffer, at: number): Buffer {
  // The old subtype 2 repeats the length before the data.
  return bytes.subarray(at + (bytes[at + 4] === 2 ? 9 : 5), at + 5 + int32At(bytes, at));
}

export function valueEnd(type: number, bytes: Buffer, at: number): number {
  switch (type) {
    case BSON.string:
    case BSON.javascript:
    case BSON.symbol:
      return at + 4 + int32At(bytes, at);
    case BSON.int:
      return at + 4;
    case BSON.double:
    case BSON.date:
    case BSON.long:
    case BSON.timestamp:
      return at + 8;
    case BSON.objectId:
      return at + 12;
    case BSON.decimal:
      return at + 16;
    case BSON.bool:
      return at + 1;
    case BSON.object:
    case BSON.array:
    case BSON.javascriptWithScope:
      return at + int32At(bytes, at);
    case BSON.binData:
      return at + 5 + int32At(bytes, at);
    case BSON.null:
    case BSON.undefined:
    case BSON.minKey:
    case BSON.maxKey:
      return at;
    case BSON.regex:
      return bytes.indexOf(0, bytes.indexOf(0, at) + 1) + 1;
    case BSON.dbPointer:
      return at + 16 + int32At(bytes, at);
    default:
      throw new DataError('BAD_SYNTAX', `A document has a value of the unknown BSON type ${type}.`);
  }
}

export function elementsOf(document: Buffer): Element[] {
  const elements: Element[] = [];
  for (let at = 4; document[at] !== 0; ) {
    const type = document[at];
    const start = document.indexOf(0, at + 1) + 1;
    const end = valueEnd(type, document, start);
    elements.push([document.toString('utf8', at + 1, start - 1), { type, bytes: document.subarray(start, end) }]);
    at = end;
  }
  return elements;
}

function elementNamed(document: Buffer, name: string): RawValue | undefined {
  for (let at = 4; document[at] !== 0; ) {
    const type = document[at];
    const start = document.indexOf(0, at + 1) + 1;
    const end = valueEnd(type, document, start);
    if (document.toString('utf8', at + 1, start - 1) === name) return { type, bytes: document.subarray(start, end) };
    at = end;
  }
  return undefined;
}

/** The value at a path of nested documents. Arrays are not entered. */
export function valueAt(document: Buffer, path: readonly string[]): RawValue | undefined {
  let value: RawValue | undefined = asObject(document);
  for (const name of path) value = value?.type === BSON.object ? elementNamed(value.bytes, name) : undefined;
  return value;
}

export function asObject(document: Buffer): RawValue {
  return { type: BSON.object, bytes: document };
}

/** Splits documents that lie end to end. */
export function splitDocuments(bytes: Buffer): Buffer[] {
  const documents: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += int32At(bytes, at)) {
    documents.push(bytes.subarray(at, at + int32At(bytes, at)));
  }
  return documents;
}

/** Where each item of an array of documents starts. */
export function documentStarts(array: Buffer): number[] {
  const starts: number[] = [];
  for (let at = 4; array[at] !== 0; at += int32At(array, at)) {
    while (array[at++] !== 0);
    starts.push(at);
  }
  return starts;
}

export function documentsIn(array: Buffer): Buffer[] {
  return documentStarts(array).map((start) => array.subarray(start, start + int32At(array, start)));
}
