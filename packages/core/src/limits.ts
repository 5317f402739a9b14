import { DataError, type Place } from './errors.ts';
import { counted } from './wording.ts';

/** Far above real use. Their job is to refuse a runaway input before it exhausts memory. */
export const LIMITS = {
  /** Bytes in one row or record, and so in one cell. */
  rowBytes: 32 * 1024 * 1024,
  fields: 20_000,
  /** Levels of arrays and objects inside one value. */
  depth: 200,
  /** Digits in a number, and the size of its exponent. In CSV, a longer one is text. */
  digits: 1000,
} as const;

export function rowTooLong(place: Place, hint?: string): DataError {
  const reason = `A row or cell is larger than the limit of ${LIMITS.rowBytes / 2 ** 20} MiB.`;
  return new DataError('LIMIT_EXCEEDED', reason, { ...place, hint });
}

export function tooManyFields(place: Place = {}): DataError {
  return new DataError('LIMIT_EXCEEDED', `There are more than the limit of ${counted(LIMITS.fields, 'field')}.`, place);
}

export function nestedTooDeep(place: Place = {}): DataError {
  return new DataError('LIMIT_EXCEEDED', `A value is nested deeper than the limit of ${LIMITS.depth} levels.`, place);
}

export function numberTooLong(place: Place): DataError {
  return new DataError(
    'LIMIT_EXCEEDED',
    `A number has more than the limit of ${counted(LIMITS.digits, 'digit')}.`,
    place,
  );
}
