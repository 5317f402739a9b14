// Writes numbers, dates and times as plain text, straight into bytes.
import { ByteWriter, type Column, NULL_BOUND, TextBuffer, TextColumn, type TextType } from '@decant/core';
import { DAY_SECONDS, dateOfDays, FIRST_DAY, LAST_DAY } from '../calendar.ts';
import type { Slices } from './values.ts';

/** Writes one stored value. It says `false` if what it wrote is not a value of its type. */
export type Speller = (out: ByteWriter, stored: TextBuffer, start: number, end: number) => boolean;

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const UPPER_T = 0x54;
const BILLION = 1e9;
/** Enough for any time, and for any safe integer before its scale is counted. */
const CELL_ROOM = 40;
const USUAL_CELL_BYTES = 20;

/** If any is not a value of the type, they all go as strings, so that the core finds it and reports its row. */
export function spelled({ text, bounds: stored }: Slices, type: TextType, spell: Speller): Column {
  const length = stored.length / 2;
  const out = new ByteWriter(length * USUAL_CELL_BYTES);
  const bounds = new Int32Array(stored.length).fill(NULL_BOUND);
  let areAllValid = true;
  for (let at = 0; at < stored.length; at += 2) {
    if (stored[at] === NULL_BOUND) continue;
    out.reserve(CELL_ROOM);
    bounds[at] = out.length;
    if (!spell(out, text, stored[at], stored[at + 1])) areAllValid = false;
    bounds[at + 1] = out.length;
  }
  out.text('    ');
  return new TextColumn(
    new TextBuffer(out.written()),
    { bounds, first: 0, step: 2, length },
    areAllValid ? type : 'string',
  );
}

/** The last `count` digits of a number below 2^31, with zeros before them. */
function putDigits(out: ByteWriter, number: number, count: number): void {
  const { bytes, length } = out;
  let rest = number | 0;
  for (let at = length + count - 1; at >= length; at--) {
    const tens = (rest / 10) | 0;
    bytes[at] = ZERO + rest - tens * 10;
    rest = tens;
  }
  out.length += count;
}

function putWhole(out: ByteWriter, whole: number, leastDigits: number): void {
  if (whole >= BILLION) {
    const billions = Math.floor(whole / BILLION);
    putWhole(out, billions, leastDigits - 9);
    putDigits(out, whole - billions * BILLION, 9);
    return;
  }
  let count = 1;
  for (let limit = 10; limit <= whole; limit *= 10) count++;
  putDigits(out, whole, Math.max(count, leastDigits));
}

/** `unscaled` × 10^-scale, with every digit of the scale. A number must be a safe integer. */
export function putNumber(out: ByteWriter, unscaled: number | bigint, scale: number): true {
  out.reserve(CELL_ROOM + scale);
  if (unscaled < 0) out.bytes[out.length++] = MINUS;
  if (typeof unscaled === 'number') putWhole(out, Math.abs(unscaled), scale + 1);
  else out.text(String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0'));
  if (scale === 0) return true;
  out.byte(POINT);
  const { bytes, length } = out;
  for (let at = length - 1; at >= length - scale; at--) bytes[at] = bytes[at - 1];
  bytes[length - scale - 1] = POINT;
  return true;
}

function putPair(bytes: Buffer, at: number, number: number): void {
  const tens = (number / 10) | 0;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + number - tens * 10;
}

export function putDate(out: ByteWriter, days: number): boolean {
  if (days < FIRST_DAY || days > LAST_DAY) {
    out.text(days > 0 ? 'after the year 9999' : 'before the year 1');
    return false;
  }
  const { bytes, length } = out;
  const date = dateOfDays(days | 0);
  const year = (date / 10_000) | 0;
  putPair(bytes, length, (year / 100) | 0);
  putPair(bytes, length + 2, year % 100);
  bytes[length + 4] = bytes[length + 7] = MINUS;
  putPair(bytes, length + 5, ((date / 100) | 0) % 100);
  putPair(bytes, length + 8, date % 100);
  out.length += 10;
  return true;
}

/** Whole seconds, and the ticks after them, of which a second has 10^digits. */
export interface Moment {
  seconds: number;
  ticks: number;
  readonly digits: number;
}

function putClock(out: ByteWriter, seconds: number, { ticks, digits }: Moment): void {
  const { bytes, length } = out;
  putPair(bytes, length, (seconds / 3600) | 0);
  bytes[length + 2] = bytes[length + 5] = COLON;
  putPair(bytes, length + 3, ((seconds / 60) | 0) % 60);
  putPair(bytes, length + 6, seconds % 60);
  out.length += 8;
  if (ticks === 0) return;
  bytes[out.length++] = POINT;
  putDigits(out, ticks, digits);
  while (bytes[out.length - 1] === ZERO) out.length--;
}

export function putTime(out: ByteWriter, moment: Moment): boolean {
  const { seconds } = moment;
  if (seconds >= 0 && seconds <= DAY_SECONDS) putClock(out, seconds | 0, moment);
  else out.text(`${seconds} seconds after midnight`);
  return seconds >= 0 && seconds < DAY_SECONDS;
}

export function putDatetime(out: ByteWriter, moment: Moment): boolean {
  const days = Math.floor(moment.seconds / DAY_SECONDS);
  if (!putDate(out, days)) return false;
  out.bytes[out.length++] = UPPER_T;
  putClock(out, (moment.seconds - days * DAY_SECONDS) | 0, moment);
  return true;
}
