import {
  type Batch,
  type ByteSink,
  type ByteSource,
  decodeBatch,
  encodeBatch,
  type Field,
  type FormatWriter,
  illFormedCells,
  type Notify,
  plainFields,
  quote,
  RunError,
  SourceStream,
  Spool,
  singleTableEndpoint,
  throwIfAborted,
  type WriteRequest,
} from '@decant/core';
import { cannotAppend } from '@decant/io';
import { Extent } from './extent.ts';
import { ParquetFile } from './file.ts';
import { tableOf } from './read-table.ts';
import { RowGroups } from './row-groups.ts';
import { type Storage, storageFor, textStorage } from './storage.ts';

function textInstead(field: Field, notify: Notify): Storage {
  const message = `Parquet has no type that holds every ${field.type} in ${quote(field.name)}, so they are written as text.`;
  notify({ code: 'WRITTEN_AS_TEXT', message, field: field.name });
  return textStorage(field);
}

/** The last row may be the one that needs a wider type, so rows wait in a spool until all have been seen. */
class SpoolingWriter implements FormatWriter {
  readonly fields: readonly Field[];
  readonly check = illFormedCells;
  readonly #output: ByteSink;
  readonly #request: WriteRequest;
  readonly #extents: readonly Extent[];
  readonly #batches = new Spool();

  constructor(output: ByteSink, fields: readonly Field[], request: WriteRequest) {
    if (fields.length === 0) throw new RunError('UNSUPPORTED', 'A Parquet file needs at least one field.');
    this.fields = plainFields(fields);
    this.#output = output;
    this.#request = request;
    this.#extents = fields.map((field) => new Extent(field));
  }

  async write({ names, columns, origin }: Batch): Promise<void> {
    for (const [index, column] of columns.entries()) this.#extents[index].see(column);
    this.#batches.add(encodeBatch({ names, columns, origin, positions: [] }));
  }

  async finish(): Promise<void> {
    const { notify, signal } = this.#request;
    const storages = this.fields.map(
      (field, index) => storageFor(field, this.#extents[index]) ?? textInstead(field, notify),
    );
    const groups = new RowGroups(this.#output, this.fields, storages);
    const next = this.#batches.reader();
    for (let bytes = next(); bytes; bytes = next()) {
      throwIfAborted(signal);
      await groups.add(decodeBatch(bytes).columns);
    }
    await groups.finish();
  }

  async close(): Promise<void> {
    this.#batches.close();
  }
}

export async function openWriter(
  output: ByteSink,
  request: WriteRequest,
  existing?: ByteSource,
): Promise<FormatWriter> {
  if (!existing) return new SpoolingWriter(output, request.fields, request);
  const file = await ParquetFile.open(existing);
  if (file.note === undefined || file.metadata.key_value_metadata?.length !== 1) {
    throw cannotAppend('another program wrote the file, and writing it again could change its types');
  }
  const present = new SourceStream(singleTableEndpoint('its present content', { read: () => tableOf(file) }));
  await present.initialize();
  const writer = new SpoolingWriter(output, present.fields, request);
  for await (const batch of present.batches({ signal: request.signal })) await writer.write(batch);
  return writer;
}
