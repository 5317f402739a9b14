import type { RawBatch } from '../batch/raw-batch.ts';
import { RecordCollector } from '../batch/record-collector.ts';
import { RunError } from '../errors.ts';
import { checkFields, type Field, namesOf } from '../field.ts';
import type { ReadOptions } from '../options.ts';
import { ReplayedBatches } from './replayed-batches.ts';
import { singleTableEndpoint } from './single-table.ts';
import { SourceStream } from './source-stream.ts';

/** How to read records. */
export interface FromRecordsOptions extends ReadOptions {
  /** The name for a target that takes the source's. */
  name?: string;
  /** Without these, the fields are inferred from all the records. With them, rows may be arrays. */
  fields?: readonly Field[];
}

type Items = Iterable<object> | AsyncIterable<object>;

async function* collect(items: Items, names: readonly string[] | undefined): AsyncGenerator<RawBatch> {
  const collector = new RecordCollector(names);
  if (Symbol.asyncIterator in items) {
    for await (const item of items) if (collector.add(item)) yield collector.flush();
  } else for (const item of items) if (collector.add(item)) yield collector.flush();
  yield collector.flush();
}

/** A source of an array or an iterable of records. What can be iterated only once is spooled, so it can be read again. */
export function fromRecords(items: Items, { name, fields, ...options }: FromRecordsOptions = {}): SourceStream {
  if (typeof items !== 'object' || items === null || !(Symbol.iterator in items || Symbol.asyncIterator in items)) {
    throw new RunError('INVALID_OPTION', 'fromRecords takes an array of records, or an iterable of them.', {
      hint: 'Put a single record in an array, and await a promise first.',
    });
  }
  const produce = (): AsyncIterable<RawBatch> => collect(items, fields && namesOf(checkFields(fields)));
  const replayed = Array.isArray(items) ? undefined : new ReplayedBatches(produce);
  const endpoint = singleTableEndpoint(
    name ?? 'records',
    {
      datasetNames: async () => (name === undefined ? [] : [name]),
      read: async () => ({ fields, batches: () => replayed?.batches() ?? produce() }),
    },
    () => replayed?.close(),
  );
  // As a schema, the fields' limits are enforced: these values come from no store that has checked them.
  return new SourceStream(endpoint, { schema: fields && [...fields], ...options });
}
