// Reads numbers and times in plain form, straight from their bytes.
import { type Column, cellTextOf, type Field, packText, TextColumn } from '@decant/core';
import { DAY_SECONDS, daysOfDate } from '../calendar.ts';

const ZERO = 0x30;
const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const DATE_BYTES = 'YYYY-MM-DDT'.length;
const CLOCK_BYTES = 'hh:mm:ss'.length;
const OFFSET_BYTES = '+hh:mm'.length;

/** The values as plain text. */
export function packValues(column: Column, field: Field): TextColumn {
  return packText(
    column.values().map((value) => (value === null ? null : cellTextOf(value, field))),
    field.type,
  );
}

export function cellsOf(column: Column, field: Field): TextColumn {
  return column instanceof TextColumn ? column : packValues(column, field);
}

function pairAt(bytes: Buffer, at: number): number {
  return (bytes[at] - ZERO) * 10 + bytes[at + 1] - ZERO;
}

function minutesAt(bytes: Buffer, at: number): number {
  return pairAt(bytes, at) * 60 + pairAt(bytes, at + 3);
}

function clockOf(bytes: Buffer, start: number): number {
  return bytes[start + 2] === COLON ? start : start + DATE_BYTES;
}

export function daysAt(bytes: Buffer, start: number): number {
  const year = pairAt(bytes, start) * 100 + pairAt(bytes, start + 2);
  return daysOfDate(year, pairAt(bytes, start + 5), pairAt(bytes, start + 8));
}

/** The whole seconds of a time, a datetime or a timestamp. */
export function secondsAt(bytes: Buffer, start: number, end: number): number {
  const clock = clockOf(bytes, start);
  const days = clock === start ? 0 : daysAt(bytes, start);
  const seconds = days * DAY_SECONDS + minutesAt(bytes, clock) * 60 + pairAt(bytes, clock + 6);
  const sign = bytes[end - OFFSET_BYTES];
  if (sign !== PLUS && sign !== MINUS) return seconds;
  return seconds + minutesAt(bytes, end - OFFSET_BYTES + 1) * (sign === PLUS ? -60 : 60);
}

/** The first `digits` of a time's fraction of a second, as a whole number. */
export function fractionAt(bytes: Buffer, start: number, end: number, digits: number): number {
  let at = clockOf(bytes, start) + CLOCK_BYTES;
  if (at === end || bytes[at++] !== POINT) return 0;
  let fraction = 0;
  for (let place = 0; place < digits; place++) {
    fraction = fraction * 10 + (at < end && (bytes[at] - ZERO) >>> 0 <= 9 ? bytes[at++] - ZERO : 0);
  }
  return fraction;
}
