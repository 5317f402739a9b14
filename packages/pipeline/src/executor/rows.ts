// Rows to and from lines of JSON, as bytes all the way.
import {
  Batch,
  type ByteSink,
  badRowError,
  type Field,
  type FormatWriter,
  formatNamed,
  type RawBatch,
  RunError,
  startWriting,
} from '@decant/core';

/** Rows that need not have been given types. It is called once. */
export type RawRows = () => AsyncIterable<RawBatch>;

/** A line that is not a record is an error, whatever becomes of other bad rows. */
export async function* readRows(lines: AsyncIterable<Buffer>, dataset: string | undefined): AsyncGenerator<RawBatch> {
  const batches = formatNamed('ndjson').readLines?.(lines);
  if (!batches) throw new RunError('UNSUPPORTED', "The format that is registered as ndjson can't read a pipe.");
  const origin = { dataset, unit: 'row' } as const;
  for await (const batch of batches) {
    const [bad] = batch.badRows ?? [];
    const reason = bad?.reason.replace(', as the first record is', '');
    if (reason)
      throw badRowError(origin, { ...bad, reason, hint: 'Each row must be one JSON object on a line.' }, false);
    yield { ...batch, origin };
  }
}

export async function writeRows(batches: AsyncIterable<RawBatch>, sink: ByteSink): Promise<void> {
  let writer: FormatWriter | undefined;
  for await (const batch of batches) {
    const [bad] = batch.badRows ?? [];
    if (bad) throw badRowError(batch.origin, bad, false);
    const { names, columns, positions, origin } = batch;
    if (positions.length === 0) continue;
    if (writer?.fields.length !== names.length || writer.fields.some(({ name }, index) => name !== names[index])) {
      const fields = names.map((name): Field => ({ name, type: 'json' }));
      writer = await startWriting(formatNamed('ndjson'), sink, {
        dataset: undefined,
        mode: 'create',
        fields,
        notify() {},
      });
    }
    await writer.write(new Batch(writer.fields, { columns, positions, origin }));
  }
}
