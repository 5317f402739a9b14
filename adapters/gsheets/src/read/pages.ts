import { hasNote } from '../note.ts';
import type { Sheet, Spreadsheet } from '../spreadsheet.ts';
import { type CellValue, cellValueOf } from './cell-value.ts';

/** A few megabytes of JSON. */
const PAGE_CELLS = 50_000;

/** Rows that follow each other, up to the last that has anything. */
export interface Page {
  readonly first: number;
  readonly rows: readonly CellValue[][];
  /** For each row, the columns in which it is formatted as text. */
  readonly textColumns: readonly number[][];
  /** The row of each cell that holds an error, such as #DIV/0!. */
  readonly errorRows: readonly number[];
}

export interface Paging {
  readonly from?: number;
  /** For a caller who may need little. */
  readonly firstPageRows?: number;
  readonly signal?: AbortSignal;
}

export function pageRowsOf({ columnCount }: Sheet): number {
  return Math.ceil(PAGE_CELLS / columnCount);
}

/** The pages that are not blank. It goes on to the end of the grid, for rows may follow any gap. */
export async function* pagesOf(
  spreadsheet: Spreadsheet,
  sheet: Sheet,
  { from = 1, firstPageRows, signal }: Paging = {},
): AsyncGenerator<Page> {
  const pageRows = pageRowsOf(sheet);
  for (let first = from, count = firstPageRows ?? pageRows; first <= sheet.rowCount; first += count, count = pageRows) {
    const cells = await spreadsheet.rows(sheet, first, Math.min(first + count - 1, sheet.rowCount), signal);
    // Cells that are only formatted come too.
    const filled = cells.map((row) => row.slice(0, row.findLastIndex(({ effectiveValue }) => effectiveValue) + 1));
    const rows = filled.slice(0, filled.findLastIndex((row) => row.length > 0) + 1).map((row) => row.map(cellValueOf));
    const errorRows = filled.flatMap((row, index) =>
      row.filter(({ effectiveValue }) => effectiveValue?.errorValue).map(() => first + index),
    );
    const textColumns = filled.map((row) =>
      row.flatMap(({ effectiveFormat }, column) => (effectiveFormat?.numberFormat?.type === 'TEXT' ? [column] : [])),
    );
    if (rows.length > 0) yield { first, rows, textColumns, errorRows };
  }
}

/** Whether there is nothing in a sheet, from a row on. */
export async function isBlank(
  spreadsheet: Spreadsheet,
  sheet: Sheet,
  from = 1,
  signal?: AbortSignal,
): Promise<boolean> {
  for await (const _ of pagesOf(spreadsheet, sheet, { from, firstPageRows: 10, signal })) return false;
  return true;
}

/** A spreadsheet always has a sheet, so a blank one counts as none. */
export async function holdsTable(spreadsheet: Spreadsheet, sheet: Sheet): Promise<boolean> {
  return hasNote(sheet) || !(await isBlank(spreadsheet, sheet));
}
