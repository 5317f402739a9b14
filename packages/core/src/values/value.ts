import type { Decimal } from './decimal.ts';

export type JsonValue = null | string | number | bigint | boolean | Decimal | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

/** What a cell holds. Dates and times are ISO text. */
export type Value = JsonValue | Uint8Array;
export type Row = Value[];
export type DataRecord = Record<string, Value>;

export function isPlainObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
