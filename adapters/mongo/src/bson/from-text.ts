import { type ByteWriter, DOUBLE_DIGITS, fitsDouble, readShortNumber } from '@decant/core';
import { millisecondsOf } from './dates.ts';
import { BSON, UUID_SUBTYPE } from './elements.ts';
import { putDecimal, putInt64 } from './numbers.ts';

/** Writes a cell of plain text as a BSON value, and gives its type. If that would change it, writes nothing. */
export type Put = (writer: ByteWriter, bytes: Buffer, start: number, end: number) => number;

/** What a `Put` gives for a value that it can't hold. */
export const MISFIT = -1;

const LOWER_T = 0x74;
// Only in lower case, which is how they are read back.
const OBJECT_ID = /^[\da-f]{24}$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export function putInt32(writer: ByteWriter, number: number): void {
  writer.reserve(4);
  writer.view.setInt32(writer.length, number, true);
  writer.length += 4;
}

/** Leaves room for a document's length, and gives where it starts. */
export function startDocument(writer: ByteWriter): number {
  putInt32(writer, 0);
  return writer.length - 4;
}

export function endDocument(writer: ByteWriter, start: number): void {
  writer.byte(0);
  writer.view.setInt32(start, writer.length - start, true);
}

export function putDouble(writer: ByteWriter, number: number): number {
  writer.reserve(8);
  writer.view.setFloat64(writer.length, number, true);
  writer.length += 8;
  return BSON.double;
}

export function putBinary(writer: ByteWriter, bytes: Uint8Array, subtype = 0): number {
  putInt32(writer, bytes.length);
  writer.byte(subtype);
  writer.put(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  return BSON.binData;
}

export function putString(writer: ByteWriter, text: string): number {
  const start = writer.length;
  putInt32(writer, 0);
  writer.text(text);
  writer.byte(0);
  writer.view.setInt32(start, writer.length - start - 4, true);
  return BSON.string;
}

const long: Put = (writer, bytes, start, end) => {
  writer.reserve(8);
  const number = readShortNumber(bytes, start, end);
  if (Number.isInteger(number)) {
    putInt64(writer, number);
    return BSON.long;
  }
  const digits = bytes.toString('latin1', start, end);
  if (!/^-?\d{1,19}$/.test(digits) || BigInt.asIntN(64, BigInt(digits)) !== BigInt(digits)) return MISFIT;
  writer.length = writer.bytes.writeBigInt64LE(BigInt(digits), writer.length);
  return BSON.long;
};

const float: Put = (writer, bytes, start, end) => {
  const number = readShortNumber(bytes, start, end);
  return putDouble(writer, Number.isNaN(number) ? Number(bytes.toString('latin1', start, end)) : number);
};

/** The ways to store text. */
export const PUTS = {
  long,
  /** For a field of floats, whose text is a double already. */
  float,

  string(writer, bytes, start, end) {
    putInt32(writer, end - start + 1);
    writer.put(bytes, start, end);
    writer.byte(0);
    return BSON.string;
  },

  /** In 32 bits where that is enough, as drivers and the shell do. */
  integer(writer, bytes, start, end) {
    const number = readShortNumber(bytes, start, end);
    if ((number | 0) !== number) return long(writer, bytes, start, end);
    putInt32(writer, number);
    return BSON.int;
  },

  double(writer, bytes, start, end) {
    const isShort = end - start <= DOUBLE_DIGITS && !Number.isNaN(readShortNumber(bytes, start, end));
    return isShort || fitsDouble(bytes.toString('latin1', start, end)) ? float(writer, bytes, start, end) : MISFIT;
  },

  decimal: (writer, bytes, start, end) => (putDecimal(writer, bytes, start, end) ? BSON.decimal : MISFIT),

  bool(writer, bytes, start) {
    writer.byte((bytes[start] | 0x20) === LOWER_T ? 1 : 0);
    return BSON.bool;
  },

  date(writer, bytes, start, end) {
    const milliseconds = millisecondsOf(bytes, start, end);
    if (Number.isNaN(milliseconds)) return MISFIT;
    writer.reserve(8);
    putInt64(writer, milliseconds);
    return BSON.date;
  },

  objectId(writer, bytes, start, end) {
    const hex = bytes.toString('latin1', start, end);
    if (!OBJECT_ID.test(hex)) return MISFIT;
    writer.reserve(12);
    writer.length += writer.bytes.write(hex, writer.length, 'hex');
    return BSON.objectId;
  },

  uuid(writer, bytes, start, end) {
    const text = bytes.toString('latin1', start, end);
    return UUID.test(text) ? putBinary(writer, Buffer.from(text.replaceAll('-', ''), 'hex'), UUID_SUBTYPE) : MISFIT;
  },
} satisfies Record<string, Put>;
