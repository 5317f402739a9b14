import { isUtf8 } from 'node:buffer';
import { ByteWriter, type FieldType, numberText, writeDigits } from '@decant/core';
import { BSON as library } from 'mongodb';
import { documentOf } from './build.ts';
import { isOrdinaryDate, writeIsoDate } from './dates.ts';
import {
  BSON,
  binaryAt,
  int32At,
  int64At,
  isNull,
  isNumber,
  isUuidAt,
  type RawValue,
  stringAt,
  valueEnd,
} from './elements.ts';
import { writeDecimalText } from './numbers.ts';

const HEX = Buffer.from('0123456789abcdef');
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

function writeHex(writer: ByteWriter, bytes: Buffer, start: number, end: number): void {
  writer.reserve((end - start) * 2);
  for (let at = start; at < end; at++) {
    writer.bytes[writer.length++] = HEX[bytes[at] >> 4];
    writer.bytes[writer.length++] = HEX[bytes[at] & 15];
  }
}

function binaryText(bytes: Buffer, at: number): string {
  if (!isUuidAt(bytes, at)) return binaryAt(bytes, at).toString('base64');
  return binaryAt(bytes, at)
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function writeDate(writer: ByteWriter, bytes: Buffer, at: number, as: FieldType): void {
  const milliseconds = int64At(bytes, at);
  if (isOrdinaryDate(milliseconds)) writeIsoDate(writer, milliseconds, as);
  else writer.text(new Date(milliseconds).toJSON() ?? String(bytes.readBigInt64LE(at)));
}

/** Writes a value's plain text. Says false, and writes nothing, if its type has only a JSON form. */
export function writePlain(writer: ByteWriter, type: number, bytes: Buffer, at: number, as: FieldType): boolean {
  switch (type) {
    case BSON.string:
    case BSON.symbol:
      writer.put(bytes, at + 4, at + 3 + int32At(bytes, at));
      return true;
    case BSON.int:
    case BSON.long: {
      const number = type === BSON.int ? int32At(bytes, at) : int64At(bytes, at);
      if (Number.isSafeInteger(number)) writeDigits(writer, Math.abs(number), number < 0, 0);
      else writer.text(String(bytes.readBigInt64LE(at)));
      return true;
    }
    case BSON.double:
      writer.text(numberText(bytes.readDoubleLE(at)));
      return true;
    case BSON.decimal:
      writeDecimalText(writer, bytes, at);
      return true;
    case BSON.bool:
      writer.text(bytes[at] ? 'true' : 'false');
      return true;
    case BSON.date:
      writeDate(writer, bytes, at, as);
      return true;
    case BSON.objectId:
      writeHex(writer, bytes, at, at + 12);
      return true;
    case BSON.binData:
      writer.text(binaryText(bytes, at));
      return true;
    default:
      return false;
  }
}

function writeJsonString(writer: ByteWriter, bytes: Buffer, start: number, end: number): void {
  let at = start;
  while (at < end && bytes[at] >= 0x20 && bytes[at] !== QUOTE && bytes[at] !== BACKSLASH) at++;
  if (at === end) {
    writer.byte(QUOTE);
    writer.put(bytes, start, end);
    writer.byte(QUOTE);
  } else if (isUtf8(bytes.subarray(start, end))) writer.text(JSON.stringify(bytes.toString('utf8', start, end)));
  // Left as it is for the reader's check of the encoding, which knows the row. Decoding would hide the fault.
  else writer.put(bytes, start, end);
}

function writeMembers(writer: ByteWriter, bytes: Buffer, start: number, isArray: boolean): void {
  writer.text(isArray ? '[' : '{');
  for (let at = start + 4; bytes[at] !== 0; ) {
    if (at > start + 4) writer.text(',');
    const type = bytes[at];
    let value = at + 1;
    while (bytes[value++] !== 0);
    if (!isArray) {
      writeJsonString(writer, bytes, at + 1, value - 1);
      writer.text(':');
    }
    writeJson(writer, type, bytes, value);
    at = valueEnd(type, bytes, value);
  }
  writer.text(isArray ? ']' : '}');
}

/** For the types that JSON has nothing like, such as a regular expression. */
function extendedJson(type: number, bytes: Buffer, at: number): string {
  const end = valueEnd(type, bytes, at);
  if (type === BSON.dbPointer) {
    return JSON.stringify({
      $dbPointer: { $ref: stringAt(bytes, at), $id: { $oid: bytes.toString('hex', end - 12, end) } },
    });
  }
  const wrapper = documentOf([['value', { type, bytes: bytes.subarray(at, end) }]]);
  const { value } = library.deserialize(wrapper, { bsonRegExp: true, promoteValues: false });
  return library.EJSON.stringify(value, { relaxed: false });
}

function isFiniteAt(type: number, bytes: Buffer, at: number): boolean {
  if (type === BSON.double) return Number.isFinite(bytes.readDoubleLE(at));
  return type !== BSON.decimal || (bytes[at + 15] & 0x78) !== 0x78;
}

/**
 * Writes any value as JSON: numbers with all their digits, and ids, dates and bytes as strings. With `quotesExtended`,
 * a value in Extended JSON is a string too, so that nobody takes it for a nested document.
 */
export function writeJson(writer: ByteWriter, type: number, bytes: Buffer, at: number, quotesExtended = false): void {
  if (isNull(type)) writer.text('null');
  else if (type === BSON.object || type === BSON.array) writeMembers(writer, bytes, at, type === BSON.array);
  else if (type === BSON.string || type === BSON.symbol) {
    writeJsonString(writer, bytes, at + 4, at + 3 + int32At(bytes, at));
  } else if (type === BSON.bool || (isNumber(type) && isFiniteAt(type, bytes, at))) {
    writePlain(writer, type, bytes, at, 'json');
  } else {
    writer.byte(QUOTE);
    if (writePlain(writer, type, bytes, at, 'json')) writer.byte(QUOTE);
    else {
      writer.length--;
      const json = extendedJson(type, bytes, at);
      writer.text(quotesExtended ? JSON.stringify(json) : json);
    }
  }
}

const scratch = new ByteWriter();

/** The text of one value in a field of the given type. */
export function textOfRaw({ type, bytes }: RawValue, as: FieldType): string {
  scratch.length = 0;
  if (as === 'json' || !writePlain(scratch, type, bytes, 0, as)) writeJson(scratch, type, bytes, 0);
  return scratch.bytes.toString('utf8', 0, scratch.length);
}
