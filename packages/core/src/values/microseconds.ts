import type { SqlParameter } from '../contracts/sql.ts';
import { DataError } from '../errors.ts';
import { isTemporal } from '../field.ts';
import { quote } from '../wording.ts';
import { fractionDigitsOf } from './time.ts';

const MICROSECOND_DIGITS = 6;

/** For a store that rounds a time to microseconds and says nothing. */
export function checkMicroseconds({ value, type = 'string' }: SqlParameter, store: string): void {
  if (!isTemporal(type) || typeof value !== 'string' || fractionDigitsOf(value) <= MICROSECOND_DIGITS) return;
  throw new DataError('BAD_VALUE', `${store} would round ${quote(value)} to microseconds.`, { value });
}
