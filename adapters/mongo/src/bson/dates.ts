// BSON dates are milliseconds since 1970 in UTC. Both directions go by bytes, since a Date per cell is slow.
import { type ByteWriter, type FieldType, scanTime, TIME } from '@decant/core';

export const DAY_MS = 86_400_000;
const EARLIEST = Date.parse('0001-01-01T00:00:00Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');
const ZERO = 0x30;
const MINUS = 0x2d;
const COLON = 0x3a;
const POINT = 0x2e;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;
/** The calendar repeats every 400 years. Years are counted from March here, which puts the leap day last. */
const ERA_DAYS = 146_097;
const DAYS_BEFORE_1970 = 719_468;

/** Within the years 1 to 9999, which are all that a field of dates holds. */
export function isOrdinaryDate(milliseconds: number): boolean {
  return milliseconds >= EARLIEST && milliseconds <= LATEST;
}

function daysBeforeYear(year: number): number {
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

function daysBeforeMonth(monthFromMarch: number): number {
  return ((153 * monthFromMarch + 2) / 5) | 0;
}

function pairAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] - ZERO) * 10 + bytes[at + 1] - ZERO;
}

/** The instant of an ISO date, datetime or timestamp; NaN if a BSON date can't hold it exactly. */
export function millisecondsOf(bytes: Uint8Array, start: number, end: number): number {
  const shape = scanTime(bytes, start, end);
  const kind = shape & TIME.kindMask;
  if (shape < 0 || kind === TIME.time) return Number.NaN;
  const month = pairAt(bytes, start + 5);
  const year = pairAt(bytes, start) * 100 + pairAt(bytes, start + 2) - (month < 3 ? 1 : 0);
  const days = daysBeforeYear(year) + daysBeforeMonth((month + 9) % 12) + pairAt(bytes, start + 8) - 1;
  let instant = (days - DAYS_BEFORE_1970) * DAY_MS;
  if (kind === TIME.date) return instant;
  instant += (pairAt(bytes, start + 11) * 3600 + pairAt(bytes, start + 14) * 60 + pairAt(bytes, start + 17)) * 1000;
  for (let place = 0; place < shape >> TIME.fractionShift; place++) {
    const digit = bytes[start + 20 + place] - ZERO;
    if (place < 3) instant += digit * 10 ** (2 - place);
    else if (digit !== 0) return Number.NaN;
  }
  if (kind === TIME.timestamp && bytes[end - 1] !== UPPER_Z) {
    const offset = (pairAt(bytes, end - 5) * 60 + pairAt(bytes, end - 2)) * 60_000;
    instant += bytes[end - 6] === MINUS ? offset : -offset;
  }
  return isOrdinaryDate(instant) ? instant : Number.NaN;
}

function putPair(bytes: Uint8Array, at: number, number: number): void {
  bytes[at] = ZERO + ((number / 10) | 0);
  bytes[at + 1] = ZERO + (number % 10);
}

function putDay(bytes: Uint8Array, at: number, daysSince1970: number): void {
  const days = (daysSince1970 + DAYS_BEFORE_1970) | 0;
  let year = (((days + 2) * 400) / ERA_DAYS) | 0;
  if (daysBeforeYear(year) > days) year--;
  const dayOfYear = days - daysBeforeYear(year);
  const monthFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  if (monthFromMarch >= 10) year++;
  putPair(bytes, at, (year / 100) | 0);
  putPair(bytes, at + 2, year % 100);
  bytes[at + 4] = MINUS;
  putPair(bytes, at + 5, ((monthFromMarch + 2) % 12) + 1);
  bytes[at + 7] = MINUS;
  putPair(bytes, at + 8, dayOfYear - daysBeforeMonth(monthFromMarch) + 1);
}

/** Writes an ordinary date as ISO text: a `date`, a `datetime`, or for any other type a timestamp. */
export function writeIsoDate(writer: ByteWriter, milliseconds: number, type: FieldType): void {
  writer.reserve(24);
  const { bytes, length: at } = writer;
  const days = Math.floor(milliseconds / DAY_MS);
  putDay(bytes, at, days);
  writer.length += 10;
  if (type === 'date') return;
  const clock = (milliseconds - days * DAY_MS) | 0;
  const seconds = (clock / 1000) | 0;
  bytes[at + 10] = UPPER_T;
  putPair(bytes, at + 11, (seconds / 3600) | 0);
  bytes[at + 13] = COLON;
  putPair(bytes, at + 14, ((seconds / 60) | 0) % 60);
  bytes[at + 16] = COLON;
  putPair(bytes, at + 17, seconds % 60);
  writer.length += 9;
  const fraction = clock % 1000;
  if (fraction > 0) {
    bytes[at + 19] = POINT;
    bytes[at + 20] = ZERO + ((fraction / 100) | 0);
    putPair(bytes, at + 21, fraction % 100);
    writer.length += 4;
  }
  if (type !== 'datetime') bytes[writer.length++] = UPPER_Z;
}
