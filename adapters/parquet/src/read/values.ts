// Finds where each of a page's values lies. No value becomes an object, except in the rarest encodings.
import { ByteWriter, DataError, LIMITS, rowTooLong, TextBuffer } from '@decant/core';
import type { DataReader, Encoding, SchemaElement } from 'hyparquet';
import { readDataPage } from 'hyparquet/src/datapage.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { LENGTH_BYTES, widthOf } from '../plain.ts';
import { MOST_PAGE_BYTES, pageTooLarge } from './codecs.ts';
import { cursorAt, endsEarly } from './cursor.ts';
import { Runs } from './runs.ts';

/** Values as they are stored, with a start and an end for each. Byte arrays have zeros between and after them. */
export interface Slices {
  readonly text: TextBuffer;
  readonly bounds: Int32Array;
}

/** A page's values that are not null, in order. */
export interface Values {
  readonly text: TextBuffer;
  /** What one value can be expected to take. */
  readonly bytesEach: number;
  /** The bounds of the next ones. */
  next(count: number): Int32Array;
}

const BOOLEANS: Slices = { text: new TextBuffer(Buffer.of(0, 1)), bounds: Int32Array.of(0, 1, 1, 2) };
/** The most that a decoded value takes beside its own bytes. */
const BYTES_BESIDE_VALUE = 16;

function checkLength(length: number): void {
  if (length < 0) throw new Error('a value has a negative length');
  if (length > LIMITS.rowBytes) throw rowTooLong({});
}

function fixedValues(bytes: Buffer, width: number): Values {
  let offset = 0;
  const next = (count: number): Int32Array => {
    if (offset + count * width > bytes.length) throw endsEarly();
    const bounds = new Int32Array(count * 2);
    for (let at = 0, start = offset; at < bounds.length; at += 2, start += width) {
      bounds[at] = start;
      bounds[at + 1] = start + width;
    }
    offset += count * width;
    return bounds;
  };
  return { text: new TextBuffer(bytes), bytesEach: width, next };
}

function listedValues({ text, bounds }: Slices): Values {
  let done = 0;
  const next = (count: number): Int32Array => {
    done += count * 2;
    return bounds.subarray(done - count * 2, done);
  };
  return { text, bytesEach: (text.bytes.length * 2) / (bounds.length || 1), next };
}

function indexedValues({ text, bounds: entries }: Slices, runs: Runs): Values {
  let longest = 0;
  for (let at = 0; at < entries.length; at += 2) longest = Math.max(longest, entries[at + 1] - entries[at]);
  const next = (count: number): Int32Array => {
    const indexes = runs.next(count);
    const bounds = new Int32Array(count * 2);
    for (let index = 0; index < count; index++) {
      const entry = (indexes[index] >>> 0) * 2;
      if (entry >= entries.length) throw new Error('an index lies outside its dictionary');
      bounds[index * 2] = entries[entry];
      bounds[index * 2 + 1] = entries[entry + 1];
    }
    return bounds;
  };
  return { text, bytesEach: longest, next };
}

/** The lengths are wiped, which leaves a buffer that is valid UTF-8 only if every value is. */
function plainArrays(page: Buffer, count: number): Slices {
  if (count * LENGTH_BYTES > page.length) throw endsEarly();
  const bytes = Buffer.concat([page], page.length + LENGTH_BYTES);
  const { view } = cursorAt(bytes);
  const bounds = new Int32Array(count * 2);
  let offset = 0;
  for (let at = 0; at < bounds.length; at += 2) {
    const length = view.getUint32(offset, true);
    view.setUint32(offset, 0);
    bounds[at] = offset + LENGTH_BYTES;
    offset += LENGTH_BYTES + length;
    if (offset > page.length) throw endsEarly();
    checkLength(length);
    bounds[at + 1] = offset;
  }
  return { text: new TextBuffer(bytes.fill(0, offset)), bounds };
}

/** hyparquet would go round for ever on blocks of a negative size. */
function checkBlocks(reader: DataReader): void {
  const header = { ...reader };
  if (readVarInt(header) <= 0 || readVarInt(header) <= 0) throw new Error('a page has no valid block size');
}

function readLengths(reader: DataReader, count: number): Int32Array {
  const lengths = new Int32Array(count);
  checkBlocks(reader);
  deltaBinaryUnpack(reader, count, lengths);
  return lengths;
}

/** With `sharesStarts`, each value begins with some of the one before it. */
function deltaArrays(page: Buffer, count: number, sharesStarts: boolean): Slices {
  const reader = cursorAt(page);
  const shared = sharesStarts ? readLengths(reader, count) : new Int32Array(count);
  const own = readLengths(reader, count);
  const writer = new ByteWriter(page.length + count * LENGTH_BYTES);
  const bounds = new Int32Array(count * 2);
  let { offset } = reader;
  for (let index = 0, last = 0, lastLength = 0; index < count; index++) {
    const length = shared[index] + own[index];
    checkLength(length);
    if (shared[index] >>> 0 > lastLength || offset + (own[index] >>> 0) > page.length) throw endsEarly();
    if (writer.length + length > MOST_PAGE_BYTES) throw pageTooLarge();
    writer.reserve(length + LENGTH_BYTES);
    const { bytes, view, length: start } = writer;
    for (let at = 0; at < shared[index]; at++) bytes[start + at] = bytes[last + at];
    for (let at = shared[index]; at < length; at++) bytes[start + at] = page[offset++];
    view.setUint32(start + length, 0);
    bounds[index * 2] = start;
    bounds[index * 2 + 1] = start + length;
    writer.length += length + LENGTH_BYTES;
    last = start;
    lastLength = length;
  }
  return { text: new TextBuffer(writer.written()), bounds };
}

/** Has hyparquet decode values of one width, and gives them as PLAIN. */
function decodeFixed(page: Buffer, count: number, encoding: Encoding, element: SchemaElement): Buffer {
  if (encoding === 'DELTA_BINARY_PACKED') checkBlocks(cursorAt(page));
  if (encoding === 'BYTE_STREAM_SPLIT' && count * widthOf(element) > page.length) throw endsEarly();
  if (encoding === 'PLAIN' && count > page.length * 8) throw endsEarly();
  // With no path, it looks for no levels.
  const decoder = { type: element.type, element, schemaPath: [] } as unknown as Parameters<typeof readDataPage>[2];
  const levels = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
  const { dataPage: values } = readDataPage(page, { num_values: count, encoding, ...levels }, decoder);
  if (!Array.isArray(values)) return Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return element.type === 'BOOLEAN' ? Buffer.from(values) : Buffer.concat(values);
}

const TYPES_OF_ENCODING: Partial<Record<Encoding, RegExp>> = {
  PLAIN: /./,
  PLAIN_DICTIONARY: /./,
  RLE_DICTIONARY: /./,
  RLE: /BOOLEAN/,
  DELTA_BINARY_PACKED: /INT32|INT64/,
  DELTA_LENGTH_BYTE_ARRAY: /^BYTE_ARRAY/,
  DELTA_BYTE_ARRAY: /BYTE_ARRAY/,
  BYTE_STREAM_SPLIT: /INT32|INT64|FLOAT|DOUBLE|FIXED/,
  ALP: /FLOAT|DOUBLE/,
};

/** `count` says how many there are. */
export function valuesOf(
  page: Buffer,
  count: number,
  encoding: Encoding,
  element: SchemaElement,
  dictionary?: Slices,
): Values {
  const width = widthOf(element);
  if (count === 0) return listedValues({ text: new TextBuffer(Buffer.alloc(LENGTH_BYTES)), bounds: new Int32Array() });
  if (!TYPES_OF_ENCODING[encoding]?.test(String(element.type))) {
    throw new DataError('BAD_SYNTAX', `A page has an unknown encoding for ${element.type}.`);
  }
  if (encoding.endsWith('DICTIONARY')) {
    if (!dictionary) throw new Error('a dictionary is missing');
    return indexedValues(dictionary, new Runs(page.subarray(1), page[0]));
  }
  if (encoding === 'RLE') return indexedValues(BOOLEANS, new Runs(page.subarray(LENGTH_BYTES), 1));
  if (encoding === 'PLAIN' && element.type !== 'BOOLEAN') {
    return width > 0 ? fixedValues(page, width) : listedValues(plainArrays(page, count));
  }
  if (count * (width + BYTES_BESIDE_VALUE) > MOST_PAGE_BYTES) throw pageTooLarge();
  if (!encoding.endsWith('BYTE_ARRAY')) return fixedValues(decodeFixed(page, count, encoding, element), width);
  return listedValues(deltaArrays(page, count, encoding === 'DELTA_BYTE_ARRAY'));
}
