import { type ByteWriter, Decimal, type Value } from '@decant/core';
import { BSON } from './elements.ts';
import { endDocument, MISFIT, PUTS, putBinary, putDouble, putInt32, putString, startDocument } from './from-text.ts';

/** MongoDB's limit is 100 levels, the document among them. */
const MOST_DEPTH = 99;

function putDigits(writer: ByteWriter, text: string): number {
  const digits = Buffer.from(text);
  const type = /[.eE]/.test(text) ? MISFIT : PUTS.integer(writer, digits, 0, digits.length);
  return type === MISFIT ? PUTS.decimal(writer, digits, 0, digits.length) : type;
}

function putNumber(writer: ByteWriter, number: number): number {
  if (!Number.isSafeInteger(number) || Object.is(number, -0)) return putDouble(writer, number);
  if ((number | 0) !== number) return putDigits(writer, String(number));
  putInt32(writer, number);
  return BSON.int;
}

function putMembers(writer: ByteWriter, members: [string, Value][], depth: number): boolean {
  const start = startDocument(writer);
  for (const [name, value] of members) {
    if (name.includes('\0') || !name.isWellFormed()) return false;
    const typeAt = writer.length;
    writer.byte(0);
    writer.text(name);
    writer.byte(0);
    const type = putJson(writer, value, depth);
    if (type === MISFIT) return false;
    writer.bytes[typeAt] = type;
  }
  endDocument(writer, start);
  return true;
}

/** Writes a value as BSON and gives its type, or `MISFIT`. Keys such as `$date` are names like any other. */
export function putJson(writer: ByteWriter, value: Value, depth = 0): number {
  if (value === null) return BSON.null;
  if (typeof value === 'string') return value.isWellFormed() ? putString(writer, value) : MISFIT;
  if (typeof value === 'number') return putNumber(writer, value);
  if (typeof value === 'bigint' || value instanceof Decimal) return putDigits(writer, value.toString());
  if (value instanceof Uint8Array) return putBinary(writer, value);
  if (typeof value === 'boolean') {
    writer.byte(Number(value));
    return BSON.bool;
  }
  if (depth >= MOST_DEPTH || !putMembers(writer, Object.entries(value), depth + 1)) return MISFIT;
  return Array.isArray(value) ? BSON.array : BSON.object;
}
