import {
  ByteWriter,
  CELL_TAG,
  type Grid,
  gridOf,
  NULL_BOUND,
  range,
  SheetText,
  TextColumn,
  textOf,
} from '@decant/core';
import type { Page } from './pages.ts';

export type PageCells = Pick<Page, 'first' | 'rows' | 'textColumns'>;

/** Cells with the types that they have. No row is short: the cells that Google leaves out are empty. */
export function exactGrid({ first, rows }: PageCells, width: number): Grid {
  const columns = range(0, width);
  return gridOf(
    rows.map((row) => columns.map((column) => row[column] ?? null)),
    range(first, first + rows.length),
  );
}

/** Cells as people use them, to be judged as a workbook's are: `N/A` among numbers is null, and so is a formula's `""`. */
export function untypedGrid({ first, rows, textColumns }: PageCells, width: number): Grid {
  const length = rows.length * width;
  const writer = new ByteWriter(length * 8);
  const bounds = new Int32Array(length * 2).fill(NULL_BOUND);
  rows.forEach((cells, row) => {
    const formattedAsText = new Set(textColumns[row]);
    cells.forEach((value, column) => {
      if (value === null || value === '') return;
      const kind = typeof value === 'number' ? 'number' : formattedAsText.has(column) ? 'text' : 'untyped';
      const at = (row * width + column) * 2;
      writer.text(String.fromCharCode(CELL_TAG[kind]));
      bounds[at] = writer.length;
      writer.text(textOf(value));
      bounds[at + 1] = writer.length;
    });
  });
  // Scanners read four bytes at a time.
  writer.text('    ');
  return {
    cells: new TextColumn(new SheetText(writer.written()), { bounds, first: 0, step: 2, length }, 'untyped'),
    rowStarts: Int32Array.from(range(0, rows.length + 1), (row) => row * width),
    positions: Float64Array.from(range(first, first + rows.length)),
    badRows: [],
  };
}
