// Writes numbers, dates and times as plain text, straight into bytes.
import {
  ByteWriter,
  type Column,
  DAY_SECONDS,
  isInCalendar,
  NULL_BOUND,
  TextBuffer,
  TextColumn,
  type TextType,
  writeClock,
  writeDate,
  writeDigits,
  writeFraction,
} from '@decant/core';
import type { Slices } from './values.ts';

/** Writes one stored value. It says `false` if what it wrote is not a value of its type. */
export type Speller = (out: ByteWriter, stored: TextBuffer, start: number, end: number) => boolean;

const MINUS = 0x2d;
const UPPER_T = 0x54;
/** Enough for any time. */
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

/** `unscaled` × 10^-scale, with every digit of the scale. A number must be a safe integer. */
export function putNumber(out: ByteWriter, unscaled: number | bigint, scale: number): true {
  if (typeof unscaled === 'number') writeDigits(out, Math.abs(unscaled), unscaled < 0, scale);
  else {
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
    if (unscaled < 0n) out.byte(MINUS);
    out.text(scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
  }
  return true;
}

export function putDate(out: ByteWriter, days: number): boolean {
  const isDate = isInCalendar(days);
  if (isDate) writeDate(out, days);
  else out.text(days > 0 ? 'after the year 9999' : 'before the year 1');
  return isDate;
}

/** Whole seconds, and the ticks after them, of which a second has 10^digits. */
export interface Moment {
  seconds: number;
  ticks: number;
  readonly digits: number;
}

function putClock(out: ByteWriter, seconds: number, { ticks, digits }: Moment): void {
  writeClock(out, seconds);
  writeFraction(out, ticks, digits);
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
