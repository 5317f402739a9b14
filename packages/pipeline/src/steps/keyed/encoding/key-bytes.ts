// Values as bytes that order as the values do, and are equal only if the values are. None is the beginning of another.
import {
  comparableTime,
  compareNumerals,
  Decimal,
  type FieldType,
  isTemporal,
  parseNumeral,
  textOf,
  type Value,
} from '@decant/core';
import { canonicalJson } from '@decant/quality';
import type { SpanWriter } from '../spill/span.ts';

/** The first byte. It orders the kinds of value that a json field can mix. */
const KIND = { false: 1, true: 2, number: 3, text: 4, nested: 5 } as const;
/** How a number lies to the double that is nearest to it. */
const BELOW = 1;
const EXACT = 2;
const ABOVE = 3;
const SIGN_BIT = 1 << 31;
const NAN_HIGH_WORD = 0x7ff80000;
const POINT_BIAS = 2 ** 32;

export function invert({ bytes, length }: SpanWriter, from: number): void {
  for (let at = from; at < length; at++) bytes[at] ^= 0xff;
}

export function writeBoolean(out: SpanWriter, value: boolean): void {
  out.byte(value ? KIND.true : KIND.false);
}

/** Both zeros are one key, and NaN comes after Infinity. */
export function writeDouble(out: SpanWriter, value: number, side = EXACT): void {
  out.reserve(10);
  const { view, length: at } = out;
  const isNumber = !Number.isNaN(value);
  view.setFloat64(at + 1, isNumber ? value + 0 : 0);
  const high = isNumber ? view.getInt32(at + 1) : NAN_HIGH_WORD;
  view.setUint8(at, KIND.number);
  view.setInt32(at + 1, high < 0 ? ~high : high | SIGN_BIT);
  if (high < 0) view.setInt32(at + 5, ~view.getInt32(at + 5));
  view.setUint8(at + 9, side);
  out.length += 10;
}

/** The nearest double, and then the digits if it doesn't have them all. */
function writeNumeral(out: SpanWriter, text: string): void {
  const nearest = Number(text);
  const numeral = parseNumeral(text);
  const excess = Number.isFinite(nearest) ? compareNumerals(text, String(nearest)) : -nearest;
  writeDouble(out, nearest, excess === 0 ? EXACT : excess < 0 ? BELOW : ABOVE);
  if (excess === 0 || !numeral) return;
  const start = out.length;
  out.number(numeral.point + POINT_BIAS).text(`${numeral.digits}\0`);
  if (numeral.negative) invert(out, start);
}

/** UTF-8 has no byte of 255, so each can be raised by one, which leaves zero to mark the end. */
export function writeUtf8(out: SpanWriter, from: DataView, start: number, end: number): void {
  const count = end - start;
  out.reserve(count + 2);
  const { view, length } = out;
  for (let at = 0; at < count; at += 4) {
    view.setInt32(length + 1 + at, (from.getInt32(start + at, true) + 0x01010101) | 0, true);
  }
  view.setUint8(length, KIND.text);
  view.setUint8(length + 1 + count, 0);
  out.length += count + 2;
}

/** Half of a surrogate pair is written as its own code point, where UTF-8 would make them all U+FFFD. */
function writeIllFormed(out: SpanWriter, text: string): void {
  for (const character of text) {
    const code = character.charCodeAt(0);
    if (character.isWellFormed()) out.text(character);
    else for (const byte of [0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)]) out.byte(byte);
  }
}

function writeString(out: SpanWriter, text: string, kind: number = KIND.text): void {
  out.byte(kind);
  const start = out.length;
  if (text.isWellFormed()) out.text(text);
  else writeIllFormed(out, text);
  for (let at = start; at < out.length; at++) out.bytes[at]++;
  out.byte(0);
}

function sortableTime(iso: string, type: FieldType): string {
  const time = comparableTime(iso, type);
  // An offset can carry an instant into the year +010000.
  return time[0] === '+' ? `~${time}` : time;
}

export function writeValue(out: SpanWriter, value: NonNullable<Value>, type: FieldType): void {
  if (typeof value === 'string') writeString(out, isTemporal(type) ? sortableTime(value, type) : value);
  else if (typeof value === 'number') writeDouble(out, value);
  else if (typeof value === 'boolean') writeBoolean(out, value);
  else if (typeof value === 'bigint' || value instanceof Decimal) writeNumeral(out, textOf(value));
  else if (value instanceof Uint8Array) writeString(out, Buffer.from(value).toString('hex'));
  else writeString(out, canonicalJson(value), KIND.nested);
}
