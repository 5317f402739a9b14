// Recognises values in plain form straight from their bytes. Every other spelling takes the slower path by strings.
import { firstFlagged } from '../batch/words.ts';
import { LIMITS } from '../limits.ts';
import { DOUBLE_DIGITS } from '../values/decimal.ts';

const ZERO = 0x30;
const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const SPACE = 0x20;
const LOWER_E = 0x65;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;
const POWERS_OF_TEN = Float64Array.from({ length: DOUBLE_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const MOST_DIGITS: number = LIMITS.digits;

/** Four bytes at a time, so that numbers of different lengths mostly take the same branches. */
function skipDigits(view: DataView, from: number, end: number): number {
  for (let at = from; at < end; at += 4) {
    const digits = view.getInt32(at, true) ^ 0x30303030;
    const aboveNine = ((digits + 0x76767676) | digits) & 0x80808080;
    if (aboveNine !== 0) return Math.min(end, at + firstFlagged(aboveNine));
  }
  return end;
}

/** The shape of a plain number, packed so that a hot loop allocates nothing. */
export const SHAPE = {
  wholeMask: 0x3ff,
  scaleShift: 10,
  scaleMask: 0x3ff,
  negative: 1 << 20,
  exponent: 1 << 21,
} as const;

/** The shape of a number as JSON writes it, or -1. A whole part of `0` counts as no digits. It reads up to three bytes past `end`. */
export function scanNumber(view: DataView, start: number, end: number): number {
  if (end <= start || end - start > MOST_DIGITS) return -1;
  // Arithmetic, since signs and zeros come too irregularly for a branch to be guessed.
  const sign = ((view.getUint8(start) ^ MINUS) - 1) >>> 31;
  const first = start + sign;
  let at = skipDigits(view, first, end);
  const leadingZero = ((view.getUint8(first) ^ ZERO) - 1) >>> 31;
  const whole = at - first - leadingZero;
  if (at === first || (whole & -leadingZero) !== 0) return -1;
  let shape = whole | (-sign & SHAPE.negative);
  if (at === end) return shape;
  if (view.getUint8(at) === POINT) {
    const fraction = at + 1;
    at = skipDigits(view, fraction, end);
    if (at === fraction) return -1;
    shape |= (at - fraction) << SHAPE.scaleShift;
    if (at === end) return shape;
  }
  return isExponent(view, at, end) ? shape | SHAPE.exponent : -1;
}

function isExponent(view: DataView, start: number, end: number): boolean {
  const sign = view.getUint8(start + 1);
  const digits = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
  const isMarked = (view.getUint8(start) | 0x20) === LOWER_E;
  return isMarked && digits < end && end - digits <= 3 && skipDigits(view, digits, end) === end;
}

/** The short number that was last read: its signed digits without the point, and how many came after the point. */
export const shortNumber = new Float64Array(2);

/** The value of a plain number that has few digits and no exponent; NaN for any other. */
export function readShortNumber(bytes: Uint8Array, start: number, end: number): number {
  const negative = bytes[start] === MINUS;
  let at = negative ? start + 1 : start;
  if (end - at > DOUBLE_DIGITS) return Number.NaN;
  let digits = 0;
  let point = end - 1;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 <= 9) digits = digits * 10 + digit;
    else if (digit === POINT - ZERO) point = at;
    else return Number.NaN;
  }
  shortNumber[0] = negative ? -digits : digits;
  shortNumber[1] = end - 1 - point;
  // Both operands are exact, so the quotient is the correctly rounded double.
  const magnitude = point === end - 1 ? digits : digits / POWERS_OF_TEN[end - 1 - point];
  return negative ? -magnitude : magnitude;
}

const TRUE = Buffer.from('true').readInt32LE();
const FALS = Buffer.from('fals').readInt32LE();

export function isPlainBoolean(view: DataView, start: number, end: number): boolean {
  const length = end - start;
  if (length !== 4 && length !== 5) return false;
  const word = view.getInt32(start, true) | 0x20202020;
  return length === 4 ? word === TRUE : word === FALS && (view.getUint8(start + 4) | 0x20) === LOWER_E;
}

/** Two digits as a number; a large one if they are not digits. */
function pair(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : 10_000;
}

export function isRealDate(year: number, month: number, day: number): boolean {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return false;
  if (day <= 28) return true;
  if (month !== 2) return day <= 30 + ((month + (month >> 3)) & 1);
  return day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

function startsWithDate(bytes: Uint8Array, at: number): boolean {
  if (bytes[at + 4] !== MINUS || bytes[at + 7] !== MINUS) return false;
  return isRealDate(pair(bytes, at) * 100 + pair(bytes, at + 2), pair(bytes, at + 5), pair(bytes, at + 8));
}

function startsWithClock(bytes: Uint8Array, at: number): boolean {
  return pair(bytes, at) < 24 && bytes[at + 2] === COLON && pair(bytes, at + 3) < 60;
}

/** What `scanTime` finds. The digits of the fraction of a second lie above `fractionShift`. */
export const TIME = { date: 0, time: 1, datetime: 2, timestamp: 3, kindMask: 3, spaced: 4, fractionShift: 3 } as const;
export const TIME_TYPES = ['date', 'time', 'datetime', 'timestamp'] as const;
export const MOST_FRACTION_DIGITS = 12;

/** The shape of an ISO date, time, datetime or timestamp, with its seconds, or -1. */
export function scanTime(bytes: Uint8Array, start: number, end: number): number {
  const length = end - start;
  if (length < 8) return -1;
  let at = start;
  let shape: number = TIME.time;
  if (bytes[start + 2] !== COLON) {
    if (length < 10 || !startsWithDate(bytes, start)) return -1;
    if (length === 10) return TIME.date;
    const joint = bytes[start + 10];
    if (length < 19 || (joint !== UPPER_T && joint !== SPACE)) return -1;
    shape = joint === SPACE ? TIME.datetime | TIME.spaced : TIME.datetime;
    at += 11;
  }
  if (!startsWithClock(bytes, at) || bytes[at + 5] !== COLON || pair(bytes, at + 6) >= 60) return -1;
  at += 8;
  if (at < end && bytes[at] === POINT) {
    const fraction = at + 1;
    for (at = fraction; at < end && (bytes[at] - ZERO) >>> 0 <= 9; ) at++;
    if (at === fraction || at - fraction > MOST_FRACTION_DIGITS) return -1;
    shape |= (at - fraction) << TIME.fractionShift;
  }
  if (at === end) return shape;
  const zone = bytes[at];
  const isOffset = end - at === 6 && (zone === PLUS || zone === MINUS) && startsWithClock(bytes, at + 1);
  const hasZone = isOffset || (end - at === 1 && zone === UPPER_Z);
  return hasZone && (shape & TIME.kindMask) === TIME.datetime ? shape | TIME.timestamp : -1;
}

const scratch = Buffer.alloc(64);

/** `scanTime` for a string. */
export function scanTimeText(text: string): number {
  if (text.length > scratch.length) return -1;
  for (let index = 0; index < text.length; index++) scratch[index] = Math.min(text.charCodeAt(index), 0xff);
  return scanTime(scratch, 0, text.length);
}
