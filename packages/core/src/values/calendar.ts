// Between plain dates and times, as bytes, and days or seconds since 1970. A Date for each cell would be slow.
// The arithmetic starts each year on 1 March, which puts the leap day last.
import type { ByteWriter } from '../batch/byte-writer.ts';
import { writePadded } from '../batch/write-digits.ts';

export const DAY_SECONDS = 86_400;
const DAYS_IN_400_YEARS = 146_097;
const DAYS_BEFORE_1970 = 719_468;

const ZERO = 0x30;
const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const DATE_BYTES = 'YYYY-MM-DD'.length;
const CLOCK_BYTES = 'hh:mm:ss'.length;
const OFFSET_BYTES = '+hh:mm'.length;

function daysBeforeYear(year: number): number {
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

function daysBeforeMonth(sinceMarch: number): number {
  return ((153 * sinceMarch + 2) / 5) | 0;
}

function daysOfDate(year: number, month: number, day: number): number {
  const days =
    month > 2
      ? daysBeforeYear(year) + daysBeforeMonth(month - 3)
      : daysBeforeYear(year - 1) + daysBeforeMonth(month + 9);
  return days + day - 1 - DAYS_BEFORE_1970;
}

const FIRST_DAY = daysOfDate(1, 1, 1);
const LAST_DAY = daysOfDate(9999, 12, 31);

/** Whether a day lies in the years 1 to 9999, which are all that a date can have. It may have a fraction. */
export function isInCalendar(days: number): boolean {
  return days >= FIRST_DAY && days < LAST_DAY + 1;
}

function pairAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] - ZERO) * 10 + bytes[at + 1] - ZERO;
}

function minutesAt(bytes: Uint8Array, at: number): number {
  return pairAt(bytes, at) * 60 + pairAt(bytes, at + 3);
}

function clockOf(bytes: Uint8Array, start: number): number {
  return bytes[start + 2] === COLON ? start : start + DATE_BYTES + 1;
}

/** The days from 1970 to the date that starts there. */
export function daysAt(bytes: Uint8Array, start: number): number {
  const year = pairAt(bytes, start) * 100 + pairAt(bytes, start + 2);
  return daysOfDate(year, pairAt(bytes, start + 5), pairAt(bytes, start + 8));
}

/** The whole seconds of a plain time since midnight, or of a date, datetime or timestamp since 1970, in UTC. */
export function secondsAt(bytes: Uint8Array, start: number, end: number): number {
  const clock = clockOf(bytes, start);
  const midnight = clock === start ? 0 : daysAt(bytes, start) * DAY_SECONDS;
  if (clock > end) return midnight;
  const seconds = midnight + minutesAt(bytes, clock) * 60 + pairAt(bytes, clock + 6);
  const sign = bytes[end - OFFSET_BYTES];
  if (sign !== PLUS && sign !== MINUS) return seconds;
  return seconds + minutesAt(bytes, end - OFFSET_BYTES + 1) * (sign === PLUS ? -60 : 60);
}

/** The first `digits` of its fraction of a second, as a whole number. */
export function fractionAt(bytes: Uint8Array, start: number, end: number, digits: number): number {
  let at = clockOf(bytes, start) + CLOCK_BYTES;
  if (at >= end || bytes[at++] !== POINT) return 0;
  let fraction = 0;
  for (let place = 0; place < digits; place++) {
    fraction = fraction * 10 + (at < end && (bytes[at] - ZERO) >>> 0 <= 9 ? bytes[at++] - ZERO : 0);
  }
  return fraction;
}

function putPair(bytes: Uint8Array, at: number, number: number): void {
  const tens = (number / 10) | 0;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + number - tens * 10;
}

/** Writes a day that is in the calendar as YYYY-MM-DD. The writer must have room, here and below. */
export function writeDate(writer: ByteWriter, days: number): void {
  const since = (days + DAYS_BEFORE_1970) | 0;
  let year = (((since + 2) * 400) / DAYS_IN_400_YEARS) | 0;
  if (daysBeforeYear(year) > since) year--;
  const dayOfYear = since - daysBeforeYear(year);
  const sinceMarch = ((5 * dayOfYear + 2) / 153) | 0;
  if (sinceMarch >= 10) year++;
  const { bytes, length } = writer;
  putPair(bytes, length, (year / 100) | 0);
  putPair(bytes, length + 2, year % 100);
  bytes[length + 4] = bytes[length + 7] = MINUS;
  putPair(bytes, length + 5, ((sinceMarch + 2) % 12) + 1);
  putPair(bytes, length + 8, dayOfYear - daysBeforeMonth(sinceMarch) + 1);
  writer.length += DATE_BYTES;
}

/** Writes the whole seconds since midnight as hh:mm:ss. */
export function writeClock(writer: ByteWriter, seconds: number): void {
  const { bytes, length } = writer;
  putPair(bytes, length, (seconds / 3600) | 0);
  bytes[length + 2] = bytes[length + 5] = COLON;
  putPair(bytes, length + 3, ((seconds / 60) | 0) % 60);
  putPair(bytes, length + 6, seconds % 60);
  writer.length += CLOCK_BYTES;
}

/** Writes `ticks` × 10^-digits of a second with its point and no trailing zeros, and nothing for none. */
export function writeFraction(writer: ByteWriter, ticks: number, digits: number): void {
  if (ticks === 0) return;
  writer.bytes[writer.length++] = POINT;
  writePadded(writer, ticks, digits);
  while (writer.bytes[writer.length - 1] === ZERO) writer.length--;
}
