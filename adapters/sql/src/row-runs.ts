import { type Column, type Value, ValueColumn } from '@decant/core';

/** About how much of a result is taken at a time. */
export const RUN_BYTES = 1 << 19;
/** Roughly what a value costs besides its content. */
const CELL_BYTES = 16;

/** Turns the rows that a library gives one by one into columns, a limited number of bytes at a time. */
export class RowRuns<Cell> {
  readonly #readers: readonly ((cell: NonNullable<Cell>) => Value)[];
  #columns: Value[][];
  #bytes = 0;

  constructor(readers: readonly ((cell: NonNullable<Cell>) => Value)[]) {
    this.#readers = readers;
    this.#columns = readers.map(() => []);
  }

  get isEmpty(): boolean {
    return this.#bytes === 0;
  }

  /** Says whether it is time to `take` the rows. */
  add(row: readonly Cell[]): boolean {
    for (let index = 0; index < row.length; index++) {
      const cell = row[index];
      this.#bytes += typeof cell === 'string' || cell instanceof Uint8Array ? cell.length + CELL_BYTES : CELL_BYTES;
      this.#columns[index].push(cell === null || cell === undefined ? null : this.#readers[index](cell));
    }
    return this.#bytes >= RUN_BYTES;
  }

  take(): Column[] {
    const columns = this.#columns.map((values) => new ValueColumn(values));
    this.#columns = this.#readers.map(() => []);
    this.#bytes = 0;
    return columns;
  }
}
