import type { BadRow } from '../batch/bad-row.ts';
import { type Column, range, ValueColumn } from '../batch/column.ts';
import { NULL_BOUND, TextColumn } from '../batch/text-column.ts';
import { stringifyJson } from '../values/json.ts';
import { textOf } from '../values/text.ts';
import type { Value } from '../values/value.ts';

/** A run of rows as a file or sheet has them: titles, header, blank rows and all, each with any number of cells. */
export interface Grid {
  /** Every cell, row after row. */
  readonly cells: Column;
  /** The index of each row's first cell, and then that of the cell after the last row. */
  readonly rowStarts: Int32Array;
  /** Each row's line or row number. */
  readonly positions: Float64Array;
  /** Rows that could not be split into cells. They are not among the others. */
  readonly badRows: readonly BadRow[];
  /** The text of the row at a position, as the source has it. By default, its cells as JSON. */
  readonly contentAt?: (position: number) => string;
}

const SPACE = 0x20;

/** A grid of rows of values, each with its line or row number, for `DiscoveredTable`. */
export function gridOf(
  rows: readonly (readonly Value[])[],
  positions: readonly number[],
  badRows: readonly BadRow[] = [],
): Grid {
  const rowStarts = new Int32Array(rows.length + 1);
  for (const [index, row] of rows.entries()) rowStarts[index + 1] = rowStarts[index] + row.length;
  return {
    cells: new ValueColumn(rows.flat(1) as Value[]),
    rowStarts,
    positions: Float64Array.from(positions),
    badRows,
  };
}

export function cellCount({ rowStarts }: Grid, row: number): number {
  return rowStarts[row + 1] - rowStarts[row];
}

/** A cell as trimmed text. */
export function cellText({ cells }: Grid, index: number): string {
  const value = cells.get(index);
  return value === null ? '' : textOf(value).trim();
}

export function isNullCell({ cells }: Grid, index: number): boolean {
  return cells instanceof TextColumn
    ? cells.bounds[cells.first + index * cells.step] === NULL_BOUND
    : cells.get(index) === null;
}

/** Null, empty, or nothing but spaces. */
export function isBlankCell(grid: Grid, index: number): boolean {
  const { cells } = grid;
  if (cells instanceof TextColumn) {
    const at = cells.first + index * cells.step;
    if (cells.bounds[at] === cells.bounds[at + 1]) return true;
    if (cells.text.bytes[cells.bounds[at]] > SPACE) return false;
  }
  return cellText(grid, index) === '';
}

/** Whether a row has no values, from the given cell on. */
export function isBlankFrom(grid: Grid, row: number, column = 0): boolean {
  for (let index = grid.rowStarts[row] + column; index < grid.rowStarts[row + 1]; index++) {
    if (!isBlankCell(grid, index)) return false;
  }
  return true;
}

/** A blank row with no `""` in it. That is a value, unless the writer quotes every cell. */
export function holdsNothing(grid: Grid, row: number, quotesEveryCell: boolean): boolean {
  if (!isBlankFrom(grid, row)) return false;
  for (let index = grid.rowStarts[row]; index < grid.rowStarts[row + 1] && !quotesEveryCell; index++) {
    if (!isNullCell(grid, index) && grid.cells.get(index) === '') return false;
  }
  return true;
}

export function contentOf(grid: Grid, row: number): string {
  const values = (): Value[] =>
    range(grid.rowStarts[row], grid.rowStarts[row + 1]).map((index) => grid.cells.get(index));
  return grid.contentAt?.(grid.positions[row]) ?? stringifyJson(values());
}

/** The rows from one position up to, but not including, another. */
export function rowsBetween(grid: Grid, from: number, to: number): Grid {
  const { positions } = grid;
  const badRows = grid.badRows.filter(({ position }) => position >= from && position < to);
  let start = 0;
  let end = positions.length;
  while (start < end && positions[start] < from) start++;
  while (end > start && positions[end - 1] >= to) end--;
  // Spelt out, because a spread makes objects of ever new shapes, which slows the loops over them.
  return {
    cells: grid.cells,
    rowStarts: grid.rowStarts.subarray(start, end + 1),
    positions: positions.subarray(start, end),
    badRows,
    contentAt: grid.contentAt,
  };
}

/** The cells from one column up to, but not including, another. */
export function columnsBetween(grid: Grid, from: number, to: number): Grid {
  const indexes: number[] = [];
  const rowStarts = new Int32Array(grid.rowStarts.length);
  for (let row = 0; row < grid.positions.length; row++) {
    const end = Math.min(to, cellCount(grid, row));
    for (let column = from; column < end; column++) indexes.push(grid.rowStarts[row] + column);
    rowStarts[row + 1] = indexes.length;
  }
  return { ...grid, cells: grid.cells.take(indexes), rowStarts };
}
