import { type Field, indexOfField, namesOf } from '../field.ts';
import { stringifyJson } from '../values/json.ts';
import type { DataRecord, Row, Value } from '../values/value.ts';
import { type BadCell, type BadRow, byPosition, type Origin } from './bad-row.ts';
import { type Column, range } from './column.ts';
import { type RawBatch, rawBatchOf } from './raw-batch.ts';
import { recordsOf, rowsOf } from './transpose.ts';

/** An immutable run of rows, held by column. */
export class Batch implements RawBatch {
  /** One for each column. */
  readonly fields: readonly Field[];
  /** The cells, by field. */
  readonly columns: readonly Column[];
  /** Each row's line or row number in the source. */
  readonly positions: ArrayLike<number>;
  /** Where the rows came from, and what their positions count. */
  readonly origin: Origin;
  /** Rows of the same stretch of the source that could not be read. They are not in the columns. */
  readonly badRows: readonly BadRow[];

  constructor(fields: readonly Field[], { columns, positions, origin, badRows = [] }: Omit<RawBatch, 'names'>) {
    this.fields = fields;
    this.columns = columns;
    this.positions = positions;
    this.origin = origin;
    this.badRows = badRows;
  }

  /** A batch of values that already have their fields' types. */
  static fromRows(fields: readonly Field[], rows: readonly (readonly Value[])[]): Batch {
    return new Batch(fields, rawBatchOf(namesOf(fields), rows));
  }

  /** The number of good rows. */
  get length(): number {
    return this.positions.length;
  }

  get names(): string[] {
    return namesOf(this.fields);
  }

  /** The column of the field with this name. */
  column(name: string): Column {
    return this.columns[indexOfField(this.names, name)];
  }

  /** The rows as arrays, in the order of the fields. */
  rows(): Row[] {
    return rowsOf(
      this.columns.map((column) => column.values()),
      this.length,
    );
  }

  /** The rows as objects. */
  records(): DataRecord[] {
    return recordsOf(
      this.fields,
      this.columns.map((column) => column.values()),
      this.length,
    );
  }

  /** The same rows with other fields. */
  withColumns(fields: readonly Field[], columns: readonly Column[]): Batch {
    return new Batch(fields, { ...this, columns });
  }

  /** The same good rows with other bad ones. */
  withBadRows(badRows: readonly BadRow[]): Batch {
    return new Batch(this.fields, { ...this, badRows });
  }

  /** The rows at these indexes. */
  take(rows: readonly number[]): Batch {
    const columns = this.columns.map((column) => column.take(rows));
    return new Batch(this.fields, { ...this, columns, positions: rows.map((row) => this.positions[row]) });
  }

  /** Moves the rows of these cells to `badRows`. `from` is where to find their content. */
  reject(cells: readonly BadCell[], from: RawBatch = this): Batch {
    if (cells.length === 0) return this;
    const rejected = new Map<number, BadRow>();
    for (const { row, ...fault } of cells) {
      if (rejected.has(row)) continue;
      const entries = from.columns.map((column, index) => [from.names[index], (column.original ?? column).get(row)]);
      rejected.set(row, {
        ...fault,
        position: this.positions[row],
        content: stringifyJson(Object.fromEntries(entries)),
      });
    }
    const kept = this.take(range(0, this.length).filter((row) => !rejected.has(row)));
    return kept.withBadRows([...this.badRows, ...rejected.values()].sort(byPosition));
  }
}
