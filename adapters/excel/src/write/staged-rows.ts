import { deserialize, serialize } from 'node:v8';
import {
  type BadCell,
  type Batch,
  cellTextOf,
  DataError,
  type Epoch,
  expandObjects,
  type Field,
  grouped,
  illFormedCells,
  isPlainObject,
  type RawBatch,
  Spool,
  type Value,
} from '@decant/core';
import { SHEET_LIMITS } from '../sheet/limits.ts';
import { type Cell, SheetColumn } from './columns.ts';

export const TOO_LONG = `The text is longer than Excel's limit of ${grouped(SHEET_LIMITS.characters)} characters in a cell.`;

/** The columns that a field may become: itself, or, while it holds only objects, one for each of their keys. */
export interface FieldColumns {
  readonly whole: SheetColumn;
  leaves: Map<string, SheetColumn> | undefined;
}

interface Run {
  readonly length: number;
  /** For each field, its cells by the name of their column. */
  readonly cells: readonly Map<string, Cell[]>[];
}

function flattened(batch: Batch, index: number): RawBatch | undefined {
  const column = batch.columns[index];
  const hasKeys = (value: Value): boolean => isPlainObject(value) && Object.keys(value).length > 0;
  if (!column.values().every((value) => value === null || hasKeys(value))) return undefined;
  try {
    return expandObjects({ ...batch, names: [batch.fields[index].name], columns: [column] });
  } catch (error) {
    // Keys that clash, or too many of them, leave the objects whole.
    if (error instanceof DataError) return undefined;
    throw error;
  }
}

/** Holds rows until the last has come, because any of them may decide a column's width, or turn it into text. */
export class StagedRows {
  readonly fields: readonly Field[];
  readonly columns: readonly FieldColumns[];
  rowCount = 0;
  /** Rows in which every value is null. */
  blankRowCount = 0;
  readonly #epoch: Epoch;
  readonly #room: number;
  readonly #spool = new Spool();

  /** `room` is how many rows the sheet can still take. */
  constructor(fields: readonly Field[], epoch: Epoch, room: number) {
    this.fields = fields;
    this.columns = fields.map((field) => ({
      whole: new SheetColumn(field, epoch),
      leaves: field.type === 'json' ? new Map() : undefined,
    }));
    this.#epoch = epoch;
    this.#room = room;
  }

  check(batch: Batch): BadCell[] {
    const cells = illFormedCells(batch);
    this.fields.forEach(({ name, type }, index) => {
      if (type !== 'string') return;
      batch.columns[index].values().forEach((value, row) => {
        if (typeof value === 'string' && value.length > SHEET_LIMITS.characters)
          cells.push({ row, field: name, reason: TOO_LONG });
      });
    });
    return cells;
  }

  async write(batch: Batch): Promise<void> {
    if (this.rowCount + batch.length > this.#room) {
      throw new DataError(
        'LIMIT_EXCEEDED',
        `A sheet can't have more than Excel's limit of ${grouped(SHEET_LIMITS.rows)} rows.`,
        {
          hint: 'Use --limit, or another format.',
        },
      );
    }
    const run: Run = { length: batch.length, cells: this.fields.map((_, index) => this.#cellsOf(batch, index)) };
    this.#spool.add(serialize(run));
    for (let row = 0; row < batch.length; row++) {
      if (run.cells.every((cells, index) => cells.get(this.fields[index].name)?.[row] === null)) this.blankRowCount++;
    }
    this.rowCount += batch.length;
  }

  /** The cells of the given columns, a run of rows at a time. A column has none in a run that lacks its key. */
  *runs(wanted: readonly SheetColumn[]): Generator<{ length: number; cells: Cell[][] }> {
    const owners = wanted.map((column) =>
      this.columns.findIndex(({ whole, leaves }) => whole === column || leaves?.get(column.field.name) === column),
    );
    const next = this.#spool.reader();
    for (let bytes = next(); bytes; bytes = next()) {
      const { length, cells }: Run = deserialize(bytes);
      yield { length, cells: wanted.map(({ field }, index) => cells[owners[index]].get(field.name) ?? []) };
    }
  }

  close(): void {
    this.#spool.close();
  }

  #cellsOf(batch: Batch, index: number): Map<string, Cell[]> {
    const field = this.fields[index];
    const columns = this.columns[index];
    const values = batch.columns[index].values();
    const isJsonText = field.type === 'json' && !field.scalars;
    const whole = isJsonText ? values.map((value) => (value === null ? null : cellTextOf(value, field))) : values;
    const cells = new Map([[field.name, columns.whole.take(whole, this.rowCount)]]);
    const flat = columns.leaves && flattened(batch, index);
    if (!flat) columns.leaves = undefined;
    flat?.names.forEach((name, at) => {
      if (name === field.name) return;
      const leaf = columns.leaves?.get(name) ?? new SheetColumn({ name, type: 'json' }, this.#epoch);
      columns.leaves?.set(name, leaf);
      cells.set(name, leaf.take(flat.columns[at].values(), this.rowCount));
    });
    // Keys that are data, such as ids, would go on making columns that no sheet has room for.
    if ((columns.leaves?.size ?? 0) > SHEET_LIMITS.columns) columns.leaves = undefined;
    return cells;
  }
}
