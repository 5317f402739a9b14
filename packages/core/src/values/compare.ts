import { type FieldType, isNumeric, isTemporal } from '../field.ts';
import { compareNumerals } from './decimal.ts';
import { textOf } from './text.ts';
import { comparableTime } from './time.ts';
import type { Value } from './value.ts';

/** Orders two values of one type exactly. Text goes by code point, and instants by when they happened. */
export function compareValues(a: NonNullable<Value>, b: NonNullable<Value>, type: FieldType): number {
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -1 : a > b ? 1 : 0;
  if (isNumeric(type)) return compareNumerals(textOf(a), textOf(b));
  const bytesOf = (value: NonNullable<Value>): Uint8Array => {
    if (value instanceof Uint8Array) return value;
    return Buffer.from(isTemporal(type) ? comparableTime(textOf(value), type) : textOf(value));
  };
  return Buffer.compare(bytesOf(a), bytesOf(b));
}
