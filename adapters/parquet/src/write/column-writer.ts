import { isDeepStrictEqual } from 'node:util';
import { type Column, converterFor, DataError, type Field, type TextColumn } from '@decant/core';
import type { SchemaElement } from 'hyparquet-writer';
import { Chunk } from '../read/chunk.ts';
import type { Codecs } from '../read/codecs.ts';
import { FlatReader } from '../read/columns.ts';
import { cellsOf } from './cells.ts';
import { ChunkWriter, type EncodedChunk } from './chunk-writer.ts';
import { Extent, hasExtent } from './extent.ts';
import { type Storage, storageFor, textStorage } from './storage.ts';

/** A chunk, and the type that its column had when it was made. */
export interface TypedChunk extends EncodedChunk {
  readonly element: SchemaElement;
}

const ROWS_AT_ONCE = 4096;

/**
 * Writes a column in the narrowest type that has held its values so far. A file has one type for a column, so when a
 * value needs a wider one, the chunks before it are read back and written again.
 */
export class ColumnWriter {
  readonly field: Field;
  readonly #extent = new Extent();
  readonly #codecs: Codecs;
  #chunk: ChunkWriter;

  constructor(field: Field, codecs: Codecs) {
    this.field = field;
    this.#codecs = codecs;
    this.#chunk = this.#newChunk();
  }

  get element(): SchemaElement {
    const { name, nullable } = this.field;
    return { name, repetition_type: nullable === false ? 'REQUIRED' : 'OPTIONAL', ...this.#chunk.storage.element };
  }

  /** Whether Parquet has no type that holds every value. */
  get isText(): boolean {
    return !storageFor(this.field, this.#extent);
  }

  get byteLength(): number {
    return this.#chunk.byteLength;
  }

  async add(column: Column): Promise<void> {
    const cells = hasExtent(this.field.type) ? await this.#makeRoom(cellsOf(column, this.field)) : column;
    if (this.#chunk.add(cells)) return;
    // The core takes a source's word for it that a field has no nulls.
    throw new DataError('BAD_VALUE', 'A value is missing, though the source says that the field is required.', {
      field: this.field.name,
    });
  }

  flush(): TypedChunk {
    return { ...this.#chunk.flush(), element: this.element };
  }

  /** An earlier chunk, in the type that the column has now. */
  async settle(chunk: TypedChunk): Promise<EncodedChunk> {
    return isDeepStrictEqual(chunk.element, this.element) ? chunk : (await this.#readBack(chunk)).flush();
  }

  async #makeRoom(cells: TextColumn): Promise<TextColumn> {
    if (this.#extent.see(cells) && !isDeepStrictEqual(this.#storage().element, this.#chunk.storage.element)) {
      this.#chunk = await this.#readBack(this.flush());
    }
    return cells;
  }

  #storage(): Storage {
    return storageFor(this.field, this.#extent) ?? textStorage(this.field);
  }

  #newChunk(): ChunkWriter {
    return new ChunkWriter(this.#storage(), this.field.nullable !== false);
  }

  async #readBack({ bytes, metadata, element }: TypedChunk): Promise<ChunkWriter> {
    const file = { size: bytes.length, read: async (start: number, end: number) => bytes.subarray(start, end) };
    const leaf = { element, maxDefinition: Number(this.field.nullable !== false), maxRepetition: 0 };
    // A dictionary, if there is one, is at the start.
    const whole = { ...metadata, path_in_schema: [], data_page_offset: 0n };
    const reader = new FlatReader(new Chunk(file, whole, leaf, this.#codecs));
    const convert = converterFor(this.field);
    const chunk = this.#newChunk();
    for (let left = Number(metadata.num_values); left > 0; left -= ROWS_AT_ONCE) {
      chunk.add(convert(await reader.next(Math.min(left, ROWS_AT_ONCE)), []));
    }
    return chunk;
  }
}
