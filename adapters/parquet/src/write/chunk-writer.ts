import { crc32 } from 'node:zlib';
import { ByteWriter, type Column } from '@decant/core';
import { ByteWriter as ThriftWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { snappyCompressor } from 'hysnappy';
import { bitWidthOf, LENGTH_BYTES, type PlainValues, widthOf } from '../plain.ts';
import { boundsOf } from './bounds.ts';
import { dictionaryOf } from './dictionary.ts';
import type { Storage } from './storage.ts';

// hyparquet-writer has its own version of hyparquet, and doesn't export these.
type PageHeader = Parameters<typeof writePageHeader>[1];
export type RowGroup = Parameters<typeof writeMetadata>[1]['row_groups'][number];
type ColumnMetaData = NonNullable<RowGroup['columns'][number]['meta_data']>;

/** A column's pages in one row group. The offsets in its metadata count from its own start. */
export interface EncodedChunk {
  readonly bytes: Buffer;
  readonly metadata: Omit<ColumnMetaData, 'path_in_schema'>;
}

/** How far the rows, the values and their bytes have come. */
interface Mark {
  readonly rows: number;
  readonly values: number;
  readonly bytes: number;
}

const START: Mark = { rows: 0, values: 0, bytes: 0 };
const PAGE_BYTES = 1 << 20;
const compress = snappyCompressor();

function packBits(flags: Uint8Array): Uint8Array {
  const packed = new Uint8Array(Math.ceil(flags.length / 8));
  for (let index = 0; index < flags.length; index++) packed[index >> 3] |= flags[index] << (index & 7);
  return packed;
}

/** Compressed pages, each after its header. */
class Pages {
  readonly parts: Uint8Array[] = [];
  length = 0;
  uncompressedLength = 0;

  add(header: Omit<PageHeader, 'uncompressed_page_size' | 'compressed_page_size'>, page: Uint8Array): void {
    const compressed = compress(page);
    const out = new ThriftWriter(64);
    const sizes = { uncompressed_page_size: page.length, compressed_page_size: compressed.length };
    writePageHeader(out, { ...header, ...sizes, crc: crc32(compressed) | 0 });
    this.parts.push(out.getBytes(), compressed);
    this.length += out.offset + compressed.length;
    this.uncompressedLength += out.offset + page.length;
  }
}

/** Gathers one column of a row group in PLAIN, and then makes pages of it, with a dictionary if that pays. */
export class ChunkWriter {
  readonly storage: Storage;
  readonly #isNullable: boolean;
  readonly #values = new ByteWriter();
  readonly #levels = new ByteWriter();
  readonly #page = new ThriftWriter();
  #count = 0;
  #pageEnds: Mark[] = [];

  constructor(storage: Storage, isNullable: boolean) {
    this.storage = storage;
    this.#isNullable = isNullable;
  }

  get byteLength(): number {
    return this.#values.length + this.#levels.length;
  }

  /** Says `false` if there is a null that the chunk has no way to hold. */
  add(column: Column): boolean {
    const levels = this.#levels;
    if (this.#values.length - (this.#pageEnds.at(-1) ?? START).bytes >= PAGE_BYTES) this.#endPage();
    levels.reserve(column.length);
    levels.length += column.length;
    const own = levels.bytes.subarray(levels.length - column.length, levels.length).fill(0);
    const count = this.storage.append(column, this.#values, own);
    this.#count += count;
    return this.#isNullable || count === column.length;
  }

  /** Hands over what has been added, and starts afresh. */
  flush(): EncodedChunk {
    const { element } = this.storage;
    const { type = 'BYTE_ARRAY' } = element;
    const { rows } = this.#endPage();
    const [bytes, view] = [this.#values.written(), this.#values.view];
    const values: PlainValues = { bytes, view, count: this.#count, width: widthOf(element) };
    const dictionary = type === 'BOOLEAN' ? undefined : dictionaryOf(values);
    const encoding = dictionary ? 'RLE_DICTIONARY' : 'PLAIN';
    const pages = new Pages();
    if (dictionary) {
      const { count: num_values, bytes: entries } = dictionary.entries;
      pages.add({ type: 'DICTIONARY_PAGE', dictionary_page_header: { num_values, encoding: 'PLAIN' } }, entries);
    }
    const dataOffset = pages.length;
    const page = this.#page;
    let from = START;
    for (const to of this.#pageEnds) {
      this.#startPage(from, to);
      if (dictionary) {
        const width = Math.max(1, bitWidthOf(dictionary.entries.count - 1));
        page.appendUint8(width);
        writeRleBitPackedHybrid(page, dictionary.indexes.subarray(from.values, to.values), width);
      } else {
        const plain = bytes.subarray(from.bytes, to.bytes);
        page.appendBytes(type === 'BOOLEAN' ? packBits(plain) : plain);
      }
      const levels = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
      const header = { num_values: to.rows - from.rows, encoding, ...levels } as const;
      pages.add({ type: 'DATA_PAGE', data_page_header: header }, page.getBytes());
      from = to;
    }
    const statistics = { null_count: BigInt(rows - values.count), ...boundsOf(dictionary?.entries ?? values, type) };
    [this.#values.length, this.#levels.length, this.#count, this.#pageEnds] = [0, 0, 0, []];
    return {
      bytes: Buffer.concat(pages.parts),
      metadata: {
        type,
        encodings: dictionary ? ['PLAIN', 'RLE', encoding] : ['PLAIN', 'RLE'],
        codec: 'SNAPPY',
        num_values: BigInt(rows),
        total_uncompressed_size: BigInt(pages.uncompressedLength),
        total_compressed_size: BigInt(pages.length),
        data_page_offset: BigInt(dataOffset),
        dictionary_page_offset: dictionary && 0n,
        statistics,
      },
    };
  }

  #endPage(): Mark {
    const mark = { rows: this.#levels.length, values: this.#count, bytes: this.#values.length };
    this.#pageEnds.push(mark);
    return mark;
  }

  /** Empties the page, and writes which of its rows have a value. */
  #startPage(from: Mark, to: Mark): void {
    const page = this.#page;
    page.index = 0;
    if (!this.#isNullable) return;
    page.appendUint32(0);
    writeRleBitPackedHybrid(page, this.#levels.bytes.subarray(from.rows, to.rows), 1);
    page.view.setUint32(0, page.index - LENGTH_BYTES, true);
  }
}
