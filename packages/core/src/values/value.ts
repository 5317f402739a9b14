import type { Decimal } from './decimal.ts';

/** What a `json` field holds. A number that a double would change is a bigint or a `Decimal`. */
export type JsonValue = null | string | number | bigint | boolean | Decimal | JsonValue[] | JsonObject;

/** An object of JSON values. */
export interface JsonObject {
  [key: string]: JsonValue;
}

/** What a cell holds. Dates and times are ISO text. */
export type Value = JsonValue | Uint8Array;
/** A row as an array, in the order of the fields. */
export type Row = Value[];
/** A row as an object, by field name. */
export type DataRecord = Record<string, Value>;

export function isPlainObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
