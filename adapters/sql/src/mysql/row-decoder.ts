// Rows of the binary protocol: https://dev.mysql.com/doc/dev/mysql-server/latest/page_protocol_binary_resultset.html
import {
  ByteWriter,
  type Column,
  NULL_BOUND,
  shortestSingle,
  ValueColumn,
  writeDigits,
  writeFraction,
  writePadded,
} from '@decant/core';
import { PADDING, textColumnsOf } from '../columns/text-cells.ts';
import type { SqlColumn } from '../contracts.ts';
import type { RawRun } from '../run-queue.ts';
import { integerBytesOf, partsOf } from './types.ts';

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;
const FIRST_LONG_LENGTH = 0xfc;
/** The bitmap of nulls starts at its third bit. */
const NULL_BITS_OFFSET = 2;
/** The most that a cell which isn't a string takes as text. */
const MOST_FIXED_BYTES = 32;

/** Takes values from the server's bytes, and appends them to `output` as plain text. */
class CellReader {
  readonly output: ByteWriter;
  at = 0;
  readonly #input: Buffer;
  readonly #view: DataView;

  constructor({ writer }: RawRun) {
    this.#input = writer.bytes;
    this.#view = writer.view;
    this.output = new ByteWriter(Math.ceil(writer.length * 1.5));
  }

  float(isSingle: boolean): number {
    const { at } = this;
    this.at += isSingle ? 4 : 8;
    return isSingle ? shortestSingle(this.#view.getFloat32(at, true)) : this.#view.getFloat64(at, true);
  }

  integer(size: number, isSigned: boolean): void {
    const { at } = this;
    this.at += size;
    if (size < 8) {
      this.#number(isSigned ? this.#input.readIntLE(at, size) : this.#input.readUIntLE(at, size));
      return;
    }
    const view = this.#view;
    const high = isSigned ? view.getInt32(at + 4, true) : view.getUint32(at + 4, true);
    const number = high * 2 ** 32 + view.getUint32(at, true);
    if (Number.isSafeInteger(number)) this.#number(number);
    else this.output.text(String(isSigned ? view.getBigInt64(at, true) : view.getBigUint64(at, true)));
  }

  bits(): void {
    const length = this.#length();
    this.output.text(String(BigInt(`0x0${this.#input.toString('hex', this.at, this.at + length)}`)));
    this.at += length;
  }

  string(): void {
    const length = this.#length();
    this.#copy(this.at, this.at + length);
    this.at += length;
  }

  decimal(dropsZeros: boolean): void {
    const input = this.#input;
    const length = this.#length();
    let start = this.at;
    let end = start + length;
    this.at = end;
    // ZEROFILL pads them.
    while (input[start] === ZERO && start + 1 < end && input[start + 1] !== POINT) start++;
    let last = end - 1;
    while (dropsZeros && last > start && input[last] === ZERO) last--;
    let point = last;
    while (dropsZeros && point > start && input[point] !== POINT) point--;
    if (dropsZeros && input[point] === POINT) end = point === last ? point : last + 1;
    this.#copy(start, end);
  }

  /** The server leaves out the parts at the end that are zero. */
  date(hasClock: boolean, isInstant: boolean): void {
    const input = this.#input;
    const at = this.at + 1;
    const length = input[at - 1];
    this.at = at + length;
    writePadded(this.output, length > 0 ? this.#view.getUint16(at, true) : 0, 4);
    this.#pair(MINUS, length > 0 ? input[at + 2] : 0);
    this.#pair(MINUS, length > 0 ? input[at + 3] : 0);
    if (!hasClock) return;
    this.#pair(UPPER_T, length > 4 ? input[at + 4] : 0);
    this.#restOfClock(at + 5, length - 5);
    if (isInstant) this.output.byte(UPPER_Z);
  }

  /** It is also a duration, with a sign and whole days. */
  time(): void {
    const input = this.#input;
    const at = this.at + 1;
    const length = input[at - 1];
    this.at = at + length;
    if (length > 0 && input[at] === 1) this.output.byte(MINUS);
    const hours = length > 0 ? this.#view.getUint32(at + 1, true) * 24 + input[at + 5] : 0;
    if (hours < 10) this.output.byte(ZERO);
    this.#number(hours);
    this.#restOfClock(at + 6, length - 6);
  }

  #restOfClock(at: number, length: number): void {
    this.#pair(COLON, length > 0 ? this.#input[at] : 0);
    this.#pair(COLON, length > 0 ? this.#input[at + 1] : 0);
    if (length > 2) writeFraction(this.output, this.#view.getUint32(at + 2, true), 6);
  }

  #length(): number {
    const first = this.#input[this.at++];
    if (first < FIRST_LONG_LENGTH) return first;
    const size = [2, 3, 8][first - FIRST_LONG_LENGTH];
    this.at += size;
    return this.#input.readUIntLE(this.at - size, Math.min(size, 6));
  }

  #copy(start: number, end: number): void {
    const { output } = this;
    output.reserve(end - start);
    const [from, to, shift] = [this.#view, output.view, output.length - start];
    for (let at = start; at < end; at += 4) to.setInt32(at + shift, from.getInt32(at, true), true);
    output.length += end - start;
  }

  #number(integer: number): void {
    writeDigits(this.output, Math.abs(integer), integer < 0, 0);
  }

  #pair(sign: number, number: number): void {
    this.output.bytes[this.output.length++] = sign;
    writePadded(this.output, number, 2);
  }
}

type Float = number | null;
type ReadCell = (reader: CellReader) => void;

function cellReaderFor(sent: string, { field, isRoomy = false }: SqlColumn, floats: Float[]): ReadCell {
  const { name } = partsOf(sent);
  // Three bytes are sent as four.
  const size = name === 'year' ? 2 : name === 'mediumint' ? 4 : integerBytesOf(name);
  const isSigned = !sent.endsWith('unsigned');
  const isInstant = field.type === 'timestamp';
  if (size !== undefined) return (reader) => reader.integer(size, isSigned);
  switch (name) {
    case 'float':
    case 'double':
      return (reader) => floats.push(reader.float(name === 'float'));
    case 'decimal':
      return (reader) => reader.decimal(isRoomy);
    case 'bit':
      return (reader) => reader.bits();
    case 'date':
    case 'datetime':
    case 'timestamp':
      return (reader) => reader.date(name !== 'date', isInstant);
    case 'time':
      return (reader) => reader.time();
    default:
      return (reader) => reader.string();
  }
}

/** `sent` has the type in which the server sends each column. Floats come back as values, and all else as text. */
export function decodeRun(run: RawRun, sent: readonly string[], columns: readonly SqlColumn[]): Column[] {
  const width = sent.length;
  const { bytes } = run.writer;
  const reader = new CellReader(run);
  const { output } = reader;
  const floats = sent.map((type) => (type === 'float' || type === 'double' ? ([] as Float[]) : undefined));
  const readers = sent.map((type, index) => cellReaderFor(type, columns[index], floats[index] ?? []));
  const bounds = new Int32Array(run.rowCount * width * 2);
  for (let cell = 0; cell < bounds.length; ) {
    const nulls = reader.at + 1;
    reader.at = nulls + ((width + NULL_BITS_OFFSET + 7) >> 3);
    for (let index = 0; index < width; index++, cell += 2) {
      const bit = index + NULL_BITS_OFFSET;
      const isNull = (bytes[nulls + (bit >> 3)] >> (bit & 7)) & 1;
      output.reserve(MOST_FIXED_BYTES);
      bounds[cell] = isNull ? NULL_BOUND : output.length;
      if (isNull) floats[index]?.push(null);
      else readers[index](reader);
      bounds[cell + 1] = isNull ? NULL_BOUND : output.length;
    }
  }
  output.text(PADDING);
  return textColumnsOf(output.written(), bounds, width).map((cells, index) => {
    const values = floats[index];
    return values ? new ValueColumn(values) : cells;
  });
}
