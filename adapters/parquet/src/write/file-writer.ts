import {
  type Batch,
  type ByteSink,
  type Field,
  type FormatWriter,
  illFormedCells,
  noteOfFields,
  plainFields,
  quote,
  RunError,
  Spool,
  throwIfAborted,
  type WriteRequest,
} from '@decant/core';
import { ByteWriter as ThriftWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { Codecs } from '../read/codecs.ts';
import { NOTE } from '../read/file.ts';
import type { RowGroup } from './chunk-writer.ts';
import { ColumnWriter, type TypedChunk } from './column-writer.ts';

const MAGIC = Buffer.from('PAR1');
const MOST_GROUP_ROWS = 1 << 17;
/** A row group is in memory until it is full. So is the footer, which a wide table's small groups would swell. */
const GROUP_BYTES = { least: 8 << 20, forEachField: 64 << 10, most: 64 << 20 };

/** The last row may be the one that needs a wider type, so finished row groups wait in a spool until it has been seen. */
export class FileWriter implements FormatWriter {
  readonly fields: readonly Field[];
  readonly check = illFormedCells;
  readonly #output: ByteSink;
  readonly #request: WriteRequest;
  readonly #columns: readonly ColumnWriter[];
  readonly #spool = new Spool();
  /** The chunks of each row group, whose bytes are in the spool. */
  readonly #groups: Omit<TypedChunk, 'bytes'>[][] = [];
  readonly #groupBytes: number;
  #rows = 0;
  #offset = 0n;

  constructor(output: ByteSink, fields: readonly Field[], request: WriteRequest) {
    if (fields.length === 0) throw new RunError('UNSUPPORTED', 'A Parquet file needs at least one field.');
    const codecs = new Codecs();
    this.fields = plainFields(fields);
    const { least, forEachField, most } = GROUP_BYTES;
    this.#groupBytes = Math.min(most, Math.max(least, forEachField * fields.length));
    this.#output = output;
    this.#request = request;
    this.#columns = this.fields.map((field) => new ColumnWriter(field, codecs));
  }

  async write(batch: Batch): Promise<void> {
    if (batch.length === 0) return;
    let bytes = 0;
    for (const [index, column] of this.#columns.entries()) {
      await column.add(batch.columns[index]);
      bytes += column.byteLength;
    }
    this.#rows += batch.length;
    if (this.#rows >= MOST_GROUP_ROWS || bytes >= this.#groupBytes) this.#endGroup();
  }

  async finish(): Promise<void> {
    if (this.#rows > 0) this.#endGroup();
    for (const { field } of this.#columns.filter(({ isText }) => isText)) {
      const message = `Parquet has no type that holds every ${field.type} in ${quote(field.name)}, so they are written as text.`;
      this.#request.notify({ code: 'STORED_AS_TEXT', message, field: field.name });
    }
    await this.#emit(MAGIC);
    const next = this.#spool.reader();
    const groups: RowGroup[] = [];
    for (const chunks of this.#groups) {
      throwIfAborted(this.#request.signal);
      groups.push(await this.#writeGroup(chunks.map((chunk) => ({ ...chunk, bytes: next() as Buffer }))));
    }
    await this.#emit(this.#footerOf(groups));
  }

  async close(): Promise<void> {
    this.#spool.close();
  }

  #endGroup(): void {
    const chunks = this.#columns.map((column) => {
      const { bytes, ...chunk } = column.flush();
      this.#spool.add(bytes);
      return chunk;
    });
    this.#groups.push(chunks);
    this.#rows = 0;
  }

  async #writeGroup(chunks: readonly TypedChunk[]): Promise<RowGroup> {
    const columns: RowGroup['columns'] = [];
    let uncompressed = 0n;
    for (const [index, column] of this.#columns.entries()) {
      const { bytes, metadata } = await column.settle(chunks[index]);
      const start = this.#offset;
      const meta_data = {
        ...metadata,
        path_in_schema: [column.field.name],
        data_page_offset: start + metadata.data_page_offset,
        dictionary_page_offset: metadata.dictionary_page_offset === undefined ? undefined : start,
      };
      columns.push({ file_offset: start, meta_data });
      uncompressed += metadata.total_uncompressed_size;
      await this.#emit(bytes);
    }
    return {
      columns,
      num_rows: chunks[0].metadata.num_values,
      total_byte_size: uncompressed,
      total_compressed_size: this.#offset - columns[0].file_offset,
    };
  }

  #footerOf(groups: RowGroup[]): Uint8Array {
    const footer = new ThriftWriter();
    writeMetadata(footer, {
      version: 2,
      created_by: 'decant',
      schema: [{ name: 'schema', num_children: this.fields.length }, ...this.#columns.map(({ element }) => element)],
      num_rows: groups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
      row_groups: groups,
      key_value_metadata: [{ key: NOTE, value: noteOfFields(this.fields) }],
      metadata_length: 0,
    });
    footer.appendBytes(MAGIC);
    return footer.getBytes();
  }

  #emit(bytes: Uint8Array): Promise<void> {
    this.#offset += BigInt(bytes.length);
    return this.#output.write(bytes);
  }
}
