import type { Value } from '../values/value.ts';
import type { BadRow, Origin } from './bad-row.ts';
import { type Column, range, ValueColumn } from './column.ts';

/** Rows as an adapter reads them. The names may differ from batch to batch; the core unites them and adds types. */
export interface RawBatch {
  readonly names: readonly string[];
  readonly columns: readonly Column[];
  /** Each row's line or row number in the source, ascending. */
  readonly positions: ArrayLike<number>;
  readonly origin: Origin;
  /** Rows of the same stretch that could not be read. */
  readonly badRows?: readonly BadRow[];
  /** Columns that are fields only if they hold a value somewhere, such as those with no header. */
  readonly optional?: readonly string[];
}

/** A batch of rows of values, numbered from `firstRow`. */
export function rawBatchOf(names: readonly string[], rows: readonly (readonly Value[])[], firstRow = 1): RawBatch {
  const columns = names.map((_, index) => new ValueColumn(rows.map((row) => row[index] ?? null)));
  return { names, columns, positions: range(firstRow, firstRow + rows.length), origin: { unit: 'row' } };
}

/** The first `count` rows, and the bad rows that lie among them. */
export function headOf<T extends RawBatch>(batch: T, count: number): RawBatch {
  if (count > batch.positions.length) return batch;
  const rows = range(0, count);
  const last = count === 0 ? 0 : batch.positions[count - 1];
  return {
    names: batch.names,
    origin: batch.origin,
    optional: batch.optional,
    columns: batch.columns.map((column) => column.take(rows)),
    positions: rows.map((row) => batch.positions[row]),
    badRows: batch.badRows?.filter((bad) => bad.position < last),
  };
}
