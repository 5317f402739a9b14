// Short numbers go straight between digits and BSON. The driver's classes take the rest.
import { type ByteWriter, DOUBLE_DIGITS, withoutExponent, writeDigits } from '@decant/core';
import { Decimal128 } from 'mongodb';
import { int32At, int64At } from './elements.ts';

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
/** A Decimal128 is a sign, 14 bits of exponent and 113 of coefficient. */
const EXPONENT_BIAS = 6176;
const EXPONENT_SHIFT = 17;
const MOST_SHORT_SCALE = 34;

/** Takes a safe integer. The writer must have room. */
export function putInt64(writer: ByteWriter, number: number): void {
  writer.view.setUint32(writer.length, number >>> 0, true);
  writer.view.setInt32(writer.length + 4, Math.floor(number / 2 ** 32), true);
  writer.length += 8;
}

/** The digits after the point of a Decimal128 whose coefficient is the safe integer in its first half; or else -1. */
export function shortDecimalScale(bytes: Uint8Array, at: number): number {
  const top = int32At(bytes, at + 12) & 0x7fffffff;
  const scale = EXPONENT_BIAS - (top >> EXPONENT_SHIFT);
  const highBits = (top & ((1 << EXPONENT_SHIFT) - 1)) | int32At(bytes, at + 8) | (int32At(bytes, at + 4) >>> 20);
  return highBits === 0 && scale >= 0 && scale <= MOST_SHORT_SCALE ? scale : -1;
}

export function decimalText(bytes: Buffer, at: number): string {
  const text = new Decimal128(bytes.subarray(at, at + 16)).toString();
  // An exponent can reach 6144, which nobody wants written out.
  return /E[+-]\d{3}/.test(text) ? text : withoutExponent(text);
}

export function writeDecimalText(writer: ByteWriter, bytes: Buffer, at: number): void {
  const scale = shortDecimalScale(bytes, at);
  if (scale < 0) writer.text(decimalText(bytes, at));
  else writeDigits(writer, int64At(bytes, at), bytes[at + 15] > 0x7f, scale);
}

function putShortDecimal(writer: ByteWriter, bytes: Buffer, start: number, end: number): boolean {
  const isNegative = bytes[start] === MINUS;
  let at = isNegative ? start + 1 : start;
  if (end - at > DOUBLE_DIGITS) return false;
  let coefficient = 0;
  let scale = 0;
  for (; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 <= 9) coefficient = coefficient * 10 + digit;
    else if (bytes[at] === POINT) scale = end - 1 - at;
    else return false;
  }
  putInt64(writer, coefficient);
  writer.view.setInt32(writer.length, 0, true);
  writer.view.setInt32(
    writer.length + 4,
    ((EXPONENT_BIAS - scale) << EXPONENT_SHIFT) | (isNegative ? 1 << 31 : 0),
    true,
  );
  writer.length += 8;
  return true;
}

/** Writes a plain number as a Decimal128, and says whether that holds it exactly. */
export function putDecimal(writer: ByteWriter, bytes: Buffer, start: number, end: number): boolean {
  writer.reserve(16);
  if (putShortDecimal(writer, bytes, start, end)) return true;
  try {
    writer.bytes.set(Decimal128.fromString(bytes.toString('latin1', start, end)).bytes, writer.length);
  } catch {
    return false;
  }
  writer.length += 16;
  return true;
}
