import { crc32 } from 'node:zlib';
import type { Seekable } from '@decant/io';
import type { ColumnMetaData, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { LENGTH_BYTES } from '../plain.ts';
import { type Codecs, MOST_PAGE_BYTES, pageTooLarge } from './codecs.ts';
import { cursorAt } from './cursor.ts';
import { type LeafColumn, Page, type PageParts } from './page.ts';
import { type Slices, valuesOf } from './values.ts';

export type ByteRanges = Pick<Seekable, 'size' | 'read'>;

const READ_AHEAD_BYTES = 256 << 10;
/** A header doesn't give its own length. Old writers put whole strings in it, as statistics. */
const USUAL_HEADER_BYTES = 1 << 10;
const MOST_HEADER_BYTES = 16 << 20;

/** Where a chunk's pages lie in the file. */
export function spanOf(chunk: ColumnMetaData): [start: number, end: number] {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return [start, start + Number(chunk.total_compressed_size)];
}

function sized(size: number, most: number): number {
  if (Number.isInteger(size) && size >= 0 && size <= most) return size;
  throw new Error('a page has an impossible size');
}

/** The pages of one leaf in one row group. Only the current one, and the dictionary, are in memory. */
export class Chunk {
  readonly column: LeafColumn;
  readonly #file: ByteRanges;
  readonly #codecs: Codecs;
  readonly #metadata: ColumnMetaData;
  #offset: number;
  /** What has been read of the file from the offset on. */
  #ahead: Buffer = Buffer.alloc(0);
  /** In the pages after the current one. */
  #slotsLeft: number;
  #dictionary: Slices | undefined;
  #page: Page | undefined;

  constructor(file: ByteRanges, metadata: ColumnMetaData, column: LeafColumn, codecs: Codecs) {
    this.column = column;
    this.#file = file;
    this.#codecs = codecs;
    this.#metadata = metadata;
    this.#offset = sized(spanOf(metadata)[0], file.size);
    this.#slotsLeft = Number(metadata.num_values);
  }

  get slots(): number {
    return Number(this.#metadata.num_values);
  }

  get isDone(): boolean {
    return !this.#page?.left && this.#slotsLeft === 0;
  }

  /** The page that has the next slot. */
  async page(): Promise<Page> {
    while (!this.#page?.left) {
      if (this.isDone) throw new Error('a column has too few values');
      await this.#readPage();
    }
    return this.#page;
  }

  async #readPage(): Promise<void> {
    const header = await this.#readHeader();
    if (header.uncompressed_page_size > MOST_PAGE_BYTES) throw pageTooLarge();
    sized(header.uncompressed_page_size, MOST_PAGE_BYTES);
    const length = sized(header.compressed_page_size, this.#file.size - this.#offset);
    const bytes = (await this.#peek(length)).subarray(0, length);
    this.#skip(length);
    if (header.crc !== undefined && (crc32(bytes) | 0) !== header.crc) throw new Error('a page fails its checksum');
    if (header.type === 'INDEX_PAGE') return;
    if (header.type === 'DICTIONARY_PAGE') {
      const page = await this.#decompress(bytes, header.uncompressed_page_size);
      const count = sized(header.dictionary_page_header?.num_values ?? -1, page.length * 8);
      const values = valuesOf(page, count, 'PLAIN', this.column.element);
      this.#dictionary = { text: values.text, bounds: values.next(count) };
      return;
    }
    const parts = await (header.type === 'DATA_PAGE' ? this.#partsV1(header, bytes) : this.#partsV2(header, bytes));
    this.#slotsLeft -= sized(parts.count, this.#slotsLeft);
    this.#page = new Page(parts, this.column, this.#dictionary);
  }

  /** The levels are compressed with the values, and each kind follows its length. */
  async #partsV1({ data_page_header: header, uncompressed_page_size }: PageHeader, bytes: Buffer): Promise<PageParts> {
    if (!header) throw new Error('a page has no header');
    let rest = await this.#decompress(bytes, uncompressed_page_size);
    const levels = (maxLevel: number, encoding: string): Buffer => {
      if (maxLevel === 0) return rest.subarray(0, 0);
      if (encoding !== 'RLE') throw new Error(`its levels are ${encoding}`);
      const end = sized(LENGTH_BYTES + rest.readUInt32LE(), rest.length);
      const own = rest.subarray(LENGTH_BYTES, end);
      rest = rest.subarray(end);
      return own;
    };
    const repetitions = levels(this.column.maxRepetition, header.repetition_level_encoding);
    const definitions = levels(this.column.maxDefinition, header.definition_level_encoding);
    return { count: header.num_values, encoding: header.encoding, repetitions, definitions, values: rest };
  }

  /** The levels are not compressed, and the header has their lengths. */
  async #partsV2(
    { data_page_header_v2: header, uncompressed_page_size }: PageHeader,
    bytes: Buffer,
  ): Promise<PageParts> {
    if (!header) throw new Error('a page has no header');
    const middle = sized(header.repetition_levels_byte_length, bytes.length);
    const end = middle + sized(header.definition_levels_byte_length, bytes.length - middle);
    const stored = bytes.subarray(end);
    const length = sized(uncompressed_page_size - end, MOST_PAGE_BYTES);
    return {
      count: header.num_values,
      encoding: header.encoding,
      repetitions: bytes.subarray(0, middle),
      definitions: bytes.subarray(middle, end),
      values: header.is_compressed ? await this.#decompress(stored, length) : stored,
    };
  }

  #decompress(bytes: Buffer, length: number): Promise<Buffer> {
    return this.#codecs.decompress(this.#metadata.codec, bytes, length);
  }

  async #readHeader(): Promise<PageHeader> {
    for (let length = USUAL_HEADER_BYTES; ; length *= 16) {
      const bytes = await this.#peek(length);
      const reader = cursorAt(bytes);
      try {
        const header = parquetHeader(reader);
        this.#skip(reader.offset);
        return header;
      } catch (error) {
        if (bytes.length < length || length >= MOST_HEADER_BYTES) throw error;
      }
    }
  }

  /** At least this many bytes, unless the file ends first. */
  async #peek(length: number): Promise<Buffer> {
    const offset = this.#offset;
    if (this.#ahead.length >= length) return this.#ahead;
    const end = Math.max(offset + length, Math.min(offset + READ_AHEAD_BYTES, spanOf(this.#metadata)[1]));
    this.#ahead = await this.#file.read(offset, Math.min(this.#file.size, end + USUAL_HEADER_BYTES));
    return this.#ahead;
  }

  #skip(length: number): void {
    this.#offset += length;
    this.#ahead = this.#ahead.subarray(length);
  }
}
