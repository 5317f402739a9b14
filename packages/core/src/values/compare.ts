import { type FieldType, isNumeric, isTemporal } from '../field.ts';
import { compareNumerals } from './decimal.ts';
import { textOf } from './text.ts';
import { comparableTime } from './time.ts';
import type { Value } from './value.ts';

/** Orders two values of one type exactly. Text goes by code point, and instants by when they happened. */
export function compareValues(a: NonNullable<Value>, b: NonNullable<Value>, type: FieldType): number {
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -1 : a > b ? 1 : 0;
  if (isNumeric(type)) return compareNumerals(textOf(a), textOf(b));
  if (isTemporal(type)) {
    const [first, second] = [comparableTime(textOf(a), type), comparableTime(textOf(b), type)];
    return first < second ? -1 : first > second ? 1 : 0;
  }
  const bytesOf = (value: NonNullable<Value>): Uint8Array =>
    value instanceof Uint8Array ? value : Buffer.from(textOf(value));
  return Buffer.compare(bytesOf(a), bytesOf(b));
}
