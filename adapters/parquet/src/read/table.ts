import {
  type ByteSource,
  type Column,
  DataError,
  type Field,
  fieldsOfNote,
  listNames,
  namesOf,
  type Partition,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  range,
  type Table,
} from '@decant/core';
import type { SchemaTree } from 'hyparquet';
import { type ColumnReader, columnReaderFor } from './columns.ts';
import { damaged, ParquetFile } from './file.ts';
import { leafOf } from './leaves.ts';
import { isNested } from './nesting.ts';

const CELLS_IN_BATCH = 1 << 16;
const BYTES_IN_BATCH = 4 << 20;
const MOST_ROWS_IN_BATCH = 4096;

function storedField(node: SchemaTree): Field {
  const { name, repetition_type } = node.element;
  const own = isNested(node) ? ({ type: 'json' } as const) : leafOf(node.element).field;
  // The JSON value null is stored as text, in a column that may well be required.
  return { name, ...own, ...(repetition_type === 'REQUIRED' && own.type !== 'json' && { nullable: false }) };
}

/** Other programs pass a footer's entries on, so the note holds only for a column that Decant could have made of it. */
function fieldOf(node: SchemaTree, noted: Field | undefined): Field {
  const stored = storedField(node);
  const isWideInteger = noted?.type === 'integer' && stored.scale === 0;
  if (!noted || !(noted.type === stored.type || stored.type === 'string' || isWideInteger)) return stored;
  return { ...noted, nullable: stored.nullable };
}

/** Runs something that decodes the file. */
async function decoding<T>(field: string | undefined, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw damaged(error, { field });
  }
}

/** The columns of each batch of a row group, and how many rows they have. */
async function* batchesOf(
  readers: readonly ColumnReader[],
  names: readonly string[],
  rows: number,
): AsyncGenerator<[Column[], number]> {
  const step = Math.min(MOST_ROWS_IN_BATCH, Math.ceil(CELLS_IN_BATCH / readers.length));
  const each = async <T>(action: (reader: ColumnReader) => Promise<T>): Promise<T[]> => {
    const results: T[] = [];
    for (const [index, reader] of readers.entries()) results.push(await decoding(names[index], () => action(reader)));
    return results;
  };
  for (let left = rows; left > 0; ) {
    const rowBytes = (await each((reader) => reader.bytesEach())).reduce((sum, bytes) => sum + bytes, 0);
    const count = Math.min(left, step, Math.ceil(BYTES_IN_BATCH / rowBytes));
    left -= count;
    const columns = await each(async (reader) => {
      const column = await reader.next(count);
      if (left === 0 && !reader.isDone) throw new Error('a column has too many values');
      return column;
    });
    yield [columns, count];
  }
}

export async function tableOf(file: ParquetFile, { select }: Pick<ReadRequest, 'select'> = {}): Promise<Table> {
  const noted = new Map(
    (file.note === undefined ? [] : await fieldsOfNote(file.note)).map((field) => [field.name, field]),
  );
  const fields = file.columns.map((node) => fieldOf(node, noted.get(node.element.name)));
  const seen = new Set<string>();
  const repeated = namesOf(fields).filter((name) => seen.size === seen.add(name).size);
  if (repeated.length > 0) throw new DataError('BAD_SYNTAX', `Several columns are named ${listNames(repeated)}.`);
  // With --expand, a selected name may be that of something inside a column.
  const isSelected = (name: string): boolean =>
    select?.some((wanted) => wanted === name || wanted.startsWith(`${name}.`)) ?? true;
  const wanted = range(0, fields.length).filter((index) => isSelected(fields[index].name));
  const names = wanted.map((index) => fields[index].name);
  const openers = wanted.map((index) => columnReaderFor(file.columns[index]));
  const sizes = file.groupSizes;
  const rowsBefore = (group: number): number => sizes.slice(0, group).reduce((sum, size) => sum + size, 0);

  async function* batches(partition?: Partition): AsyncGenerator<RawBatch> {
    const groups = partition?.group === undefined ? range(0, sizes.length) : [Number(partition.group)];
    let reached = rowsBefore(groups[0] ?? 0);
    for (const group of groups.filter((index) => sizes[index] > 0)) {
      const chunks = await decoding(undefined, () => file.chunksOf(group, wanted));
      const readers = openers.map((open, index) => open(chunks[index], sizes[group]));
      for await (const [columns, count] of batchesOf(readers, names, sizes[group])) {
        const positions = range(reached + 1, reached + count + 1);
        reached += count;
        yield { names, columns, positions, origin: { unit: 'row' } };
      }
    }
  }
  return {
    fields,
    batches,
    partitions: async () => (sizes.length > 0 ? sizes.map((_, group) => ({ group })) : [{}]),
  };
}

export async function readParquet(input: ByteSource, request: ReadRequest): Promise<Table> {
  if (request.dataset !== undefined) {
    throw new RunError('NOT_FOUND', `A Parquet file is one table, so it has no dataset ${quote(request.dataset)}.`);
  }
  return tableOf(await ParquetFile.open(input), request);
}
