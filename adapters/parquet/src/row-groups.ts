import { type ByteSink, type Column, type Field, noteOfFields } from '@decant/core';

import { ByteWriter, type ColumnSource, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { NOTE } from './file.ts';
import type { Storage, Stored } from './storage.ts';

/** A row group is held as JavaScript values until it is written, so it is smaller than other writers make it. */
const MOST_CELLS = 250_000;
const MOST_BYTES = 32 << 20;

function bytesIn(values: readonly Stored[]): number {
  return values.reduce(
    (sum: number, value) => sum + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0),
    0,
  );
}

/** Writes columns whose types are settled, a row group at a time. */
export class RowGroups {
  readonly #output: ByteSink;
  readonly #storages: readonly Storage[];
  readonly #schema: SchemaElement[];
  readonly #buffer = new ByteWriter();
  readonly #writer: ParquetWriter;
  #pending: Stored[][][] = [];
  #cells = 0;
  #bytes = 0;

  constructor(output: ByteSink, fields: readonly Field[], storages: readonly Storage[]) {
    const elements = fields.map(
      ({ name, nullable }, index): SchemaElement => ({
        name,
        repetition_type: nullable === false ? 'REQUIRED' : 'OPTIONAL',
        ...storages[index].element,
      }),
    );
    this.#output = output;
    this.#storages = storages;
    this.#schema = [{ name: 'schema', num_children: fields.length }, ...elements];
    this.#writer = new ParquetWriter({
      writer: this.#buffer,
      // hyparquet-writer would put JSON through JSON.stringify, which rounds big numbers. Until the footer, it is text.
      schema: this.#schema.map((element) =>
        element.converted_type === 'JSON' ? { ...element, converted_type: 'UTF8' } : element,
      ),
      kvMetadata: [{ key: NOTE, value: noteOfFields(fields) }],
    });
  }

  async add(columns: readonly Column[]): Promise<void> {
    const encoded = columns.map((column, index) => this.#storages[index].encode(column));
    this.#pending.push(encoded);
    for (const values of encoded) {
      this.#cells += values.length;
      this.#bytes += bytesIn(values);
    }
    if (this.#cells >= MOST_CELLS || this.#bytes >= MOST_BYTES) await this.#writeGroup();
  }

  async finish(): Promise<void> {
    if (this.#cells > 0) await this.#writeGroup();
    this.#writer.schema = this.#schema;
    await this.#writer.finish();
    await this.#drain();
  }

  async #writeGroup(): Promise<void> {
    const columnData = this.#schema.slice(1).map(({ name }, index): ColumnSource => {
      const data = ([] as Stored[]).concat(...this.#pending.map((batch) => batch[index]));
      // The library's dictionaries take -0 for 0.
      return { name, data, encoding: data.some((value) => Object.is(value, -0)) ? 'PLAIN' : undefined };
    });
    [this.#pending, this.#cells, this.#bytes] = [[], 0, 0];
    await this.#writer.write({ columnData, rowGroupSize: columnData[0].data.length });
    for (const [index, { meta_data: chunk }] of (this.#writer.row_groups.at(-1)?.columns ?? []).entries()) {
      // Bounds that leave NaN out make readers such as DuckDB skip rows that a query asks for.
      if (chunk?.statistics && (columnData[index].data as Stored[]).includes(Number.NaN)) {
        chunk.statistics = { null_count: chunk.statistics.null_count };
      }
      // A least or greatest string is a slice of its batch's text, all of which it would keep alive until the footer.
      if (typeof chunk?.statistics?.min_value === 'string') chunk.statistics = structuredClone(chunk.statistics);
    }
    await this.#drain();
  }

  /** The buffer goes on counting its offset in the file, which the footer needs. */
  #drain(): Promise<void> {
    const bytes = new Uint8Array(this.#buffer.getBuffer());
    this.#buffer.index = 0;
    return this.#output.write(bytes);
  }
}
