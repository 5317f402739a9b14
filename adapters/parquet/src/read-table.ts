import {
  type ByteSource,
  type Column,
  DataError,
  type Field,
  fieldsOfNote,
  listNames,
  namesOf,
  type Partition,
  packText,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  range,
  type Table,
  type Value,
  ValueColumn,
} from '@decant/core';
import type { SchemaTree } from 'hyparquet';
import { ParquetFile } from './file.ts';
import { leafOf, type Physical } from './leaves.ts';
import { isNested, readerOf } from './nesting.ts';

const CELLS_IN_BATCH = 1 << 16;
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

function columnReaderOf(node: SchemaTree): (values: readonly unknown[]) => Column {
  if (isNested(node)) {
    const read = readerOf(node);
    return (values) => new ValueColumn(values.map(read));
  }
  const { field, read } = leafOf(node.element);
  return (values) => {
    const cells: Value[] = values.map((value) =>
      value === null || value === undefined ? null : read(value as Physical),
    );
    return field.type === 'decimal' ? packText(cells as (string | null)[], 'decimal') : new ValueColumn(cells);
  };
}

/** The values of a column's pages, in runs of one size. */
function* runsOf(pages: readonly ArrayLike<unknown>[], size: number): Generator<unknown[], undefined> {
  let run: unknown[] = [];
  for (const page of pages) {
    for (let index = 0; index < page.length; index++) {
      if (run.push(page[index]) < size) continue;
      yield run;
      run = [];
    }
  }
  yield run;
}

export async function tableOf(file: ParquetFile, { select }: Pick<ReadRequest, 'select'> = {}): Promise<Table> {
  const noted = new Map(
    (file.note === undefined ? [] : await fieldsOfNote(file.note)).map((field) => [field.name, field]),
  );
  const fields = file.columns.map((node) => fieldOf(node, noted.get(node.element.name)));
  const repeated = namesOf(fields).filter((name, index, all) => all.indexOf(name) !== index);
  if (repeated.length > 0) throw new DataError('BAD_SYNTAX', `Several columns are named ${listNames(repeated)}.`);
  // With --expand, a selected name may be that of something inside a column.
  const isSelected = ({ element: { name } }: SchemaTree): boolean =>
    select?.some((wanted) => wanted === name || wanted.startsWith(`${name}.`)) ?? true;
  const wanted = file.columns.filter(isSelected);
  const names = wanted.map(({ element }) => element.name);
  const readers = wanted.map(columnReaderOf);
  const sizes = file.metadata.row_groups.map(({ num_rows }) => Number(num_rows));
  const step = Math.min(MOST_ROWS_IN_BATCH, Math.ceil(CELLS_IN_BATCH / Math.max(1, names.length)));
  const rowsBefore = (group: number): number => sizes.slice(0, group).reduce((sum, size) => sum + size, 0);
  let reached = 0;

  async function* batches(partition?: Partition): AsyncGenerator<RawBatch> {
    const groups = partition?.group === undefined ? range(0, sizes.length) : [Number(partition.group)];
    reached = rowsBefore(groups[0] ?? 0);
    for (const group of groups.filter((index) => sizes[index] > 0)) {
      const pages = await file.readGroup(group, names);
      const runs = names.map((name) => runsOf(pages.get(name) ?? [], step));
      for (const end = reached + sizes[group]; reached < end; ) {
        const positions = range(reached + 1, Math.min(reached + step, end) + 1);
        const columns = readers.map((read, index) => read(runs[index].next().value ?? []));
        reached += positions.length;
        yield { names, columns, positions, origin: { unit: 'row' } };
      }
    }
  }
  return {
    fields,
    batches,
    partitions: async () => (sizes.length > 0 ? sizes.map((_, group) => ({ group })) : [{}]),
    fractionRead: () => reached / (Number(file.metadata.num_rows) || 1),
  };
}

export async function readParquet(input: ByteSource, request: ReadRequest): Promise<Table> {
  if (request.dataset !== undefined) {
    throw new RunError('NOT_FOUND', `A Parquet file is one table, so it has no dataset ${quote(request.dataset)}.`);
  }
  return tableOf(await ParquetFile.open(input), request);
}
