// COPY's binary format, which the server takes in about half the time of text. The layouts are those of the types'
// receive functions in PostgreSQL's src/backend/utils/adt.
import {
  type ByteWriter,
  DAY_SECONDS,
  DataError,
  daysAt,
  fractionAt,
  NULL_BOUND,
  readShortNumber,
  secondsAt,
  type TextColumn,
  withoutExponent,
} from '@decant/core';

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
export const BINARY_TRAILER = Buffer.from([0xff, 0xff]);

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const LOWER_T = 0x74;
const TWO_TO_32 = 2 ** 32;
/** From 1970. The server counts from 2000. */
const DAYS_BEFORE_2000 = 10_957;
const NUMERIC_SIGNS: Readonly<Record<string, number>> = { NaN: 0xc000, Infinity: 0xd000, '-Infinity': 0xf000 };
const NUMERIC_NEGATIVE = 0x4000;
const MOST_WHOLE_DIGITS = 131_072;
const MOST_SCALE = 16_383;
/** The most that a cell takes beyond the bytes of its text. */
const OVERHEAD = 24;

/** Appends the value whose plain text lies from `start` to `end`. There is room for that many bytes and `OVERHEAD`. */
type CellWriter = (writer: ByteWriter, bytes: Buffer, start: number, end: number) => void;

function putInt64(writer: ByteWriter, high: number, low: number): void {
  const carry = Math.floor(low / TWO_TO_32);
  writer.view.setInt32(writer.length, high + carry);
  writer.view.setUint32(writer.length + 4, low - carry * TWO_TO_32);
  writer.length += 8;
}

const writeBigint: CellWriter = (writer, bytes, start, end) => {
  const number = readShortNumber(bytes, start, end);
  if (!Number.isNaN(number)) return putInt64(writer, 0, number);
  writer.view.setBigInt64(writer.length, BigInt(bytes.toString('latin1', start, end)));
  writer.length += 8;
};

const writeInteger: CellWriter = (writer, bytes, start, end) => {
  writer.view.setInt32(writer.length, readShortNumber(bytes, start, end));
  writer.length += 4;
};

const writeDouble: CellWriter = (writer, bytes, start, end) => {
  const number = readShortNumber(bytes, start, end);
  writer.view.setFloat64(writer.length, Number.isNaN(number) ? Number(bytes.toString('latin1', start, end)) : number);
  writer.length += 8;
};

const writeBoolean: CellWriter = (writer, bytes, start) => {
  writer.bytes[writer.length++] = (bytes[start] | 0x20) === LOWER_T ? 1 : 0;
};

function writeUnusualNumeric(writer: ByteWriter, text: string): void {
  if (Object.hasOwn(NUMERIC_SIGNS, text)) {
    putInt64(writer, 0, NUMERIC_SIGNS[text] * 0x10000);
    return;
  }
  const plain = Buffer.from(withoutExponent(text));
  writer.reserve(plain.length + OVERHEAD);
  writeNumeric(writer, plain, 0, plain.length);
}

/** Digits in groups of four, after their count, the place of the first, the sign and the scale. */
const writeNumeric: CellWriter = (writer, bytes, start, end) => {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let point = end;
  for (let at = first; at < end; at++) {
    if (bytes[at] === POINT) point = at;
    else if ((bytes[at] - ZERO) >>> 0 > 9) return writeUnusualNumeric(writer, bytes.toString('latin1', start, end));
  }
  if (point - first > MOST_WHOLE_DIGITS || end - point - 1 > MOST_SCALE) {
    // The counts below would wrap around.
    throw new DataError('LIMIT_EXCEEDED', "A number has more digits than PostgreSQL's numeric holds.");
  }
  const { view, length: head } = writer;
  const wholeGroups = (point - first + 3) >> 2;
  let to = head + 8;
  for (let at = point - wholeGroups * 4; at < end; to += 2) {
    if (at === point) at++;
    let group = 0;
    for (const stop = at + 4; at < stop; at++) group = group * 10 + (at >= first && at < end ? bytes[at] - ZERO : 0);
    view.setInt16(to, group);
  }
  view.setUint16(head, (to - head - 8) >> 1);
  view.setInt16(head + 2, wholeGroups - 1);
  view.setUint16(head + 4, first > start ? NUMERIC_NEGATIVE : 0);
  view.setUint16(head + 6, Math.max(0, end - point - 1));
  writer.length = to;
};

const writeDate: CellWriter = (writer, bytes, start) => {
  writer.view.setInt32(writer.length, daysAt(bytes, start) - DAYS_BEFORE_2000);
  writer.length += 4;
};

/** Microseconds from the start of 2000, in UTC if the text has a zone. Any further digits are known to be zeros. */
const writeTimestamp: CellWriter = (writer, bytes, start, end) => {
  const seconds = secondsAt(bytes, start, end) - DAYS_BEFORE_2000 * DAY_SECONDS;
  const microseconds = fractionAt(bytes, start, end, 6);
  // In two halves, for the whole is more than a double holds.
  const high = Math.floor(seconds / TWO_TO_32);
  putInt64(writer, high * 1e6, (seconds - high * TWO_TO_32) * 1e6 + microseconds);
};

const WRITERS: Readonly<Record<string, CellWriter | 'text'>> = {
  text: 'text',
  'character varying': 'text',
  json: 'text',
  bigint: writeBigint,
  integer: writeInteger,
  numeric: writeNumeric,
  'double precision': writeDouble,
  boolean: writeBoolean,
  date: writeDate,
  'timestamp without time zone': writeTimestamp,
  'timestamp with time zone': writeTimestamp,
};

function writeCell(writer: ByteWriter, column: TextColumn, row: number, write: CellWriter | 'text'): void {
  const at = column.first + row * column.step;
  const start = column.bounds[at];
  const end = column.bounds[at + 1];
  writer.reserve(end - start + OVERHEAD);
  const head = writer.length;
  writer.length += 4;
  if (start === end && (start === NULL_BOUND || !column.holdsStrings)) {
    writer.view.setInt32(head, -1);
    return;
  }
  if (write === 'text') {
    const input = column.text.view;
    const output = writer.view;
    for (let from = start, to = head + 4; from < end; from += 4, to += 4)
      output.setInt32(to, input.getInt32(from, true), true);
    writer.length += end - start;
  } else write(writer, column.text.bytes, start, end);
  writer.view.setInt32(head, writer.length - head - 4);
}

/** Makes the function that encodes rows of these types. Nothing if any of them has to go as text. */
export function binaryEncoderFor(
  types: readonly string[],
): ((columns: readonly TextColumn[], writer: ByteWriter) => void) | undefined {
  const names = types.map((type) => type.replace(/\(.*\)/, ''));
  if (!names.every((name) => Object.hasOwn(WRITERS, name))) return undefined;
  const writers = names.map((name) => WRITERS[name]);
  return (columns, writer) => {
    for (let row = 0; row < columns[0].length; row++) {
      writer.reserve(2);
      writer.view.setInt16(writer.length, columns.length);
      writer.length += 2;
      for (let index = 0; index < columns.length; index++) writeCell(writer, columns[index], row, writers[index]);
    }
  };
}
