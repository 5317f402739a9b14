// Lays the cells of a table out in a rectangle, as the HTML standard's table model does.
import { DataError, grouped } from '@decant/core';
import { shownText } from './cell-text.ts';
import { cellsOf, type Element, rowGroupsOf } from './nodes.ts';

const MOST_COLSPAN = 1000;
const MOST_CELLS = 5_000_000;
const MOST_CHARACTERS = 128 * 2 ** 20;

export interface LaidRow {
  readonly texts: (string | null)[];
  /** It is in `<thead>`, or all its cells with text are `<th>`. */
  readonly isHeading: boolean;
  /** It is one cell across the whole table, as a title or a note is. */
  readonly isBanner: boolean;
}

function spanOf(cell: Element, attribute: 'rowspan' | 'colspan'): number {
  const span = Number.parseInt(cell.attribs[attribute], 10);
  return span >= 0 ? span : 1;
}

function checkSize(cells: number, characters = 0): void {
  if (cells <= MOST_CELLS && characters <= MOST_CHARACTERS) return;
  const limit = cells > MOST_CELLS ? `${grouped(MOST_CELLS)} cells` : `${MOST_CHARACTERS / 2 ** 20} MiB of text`;
  throw new DataError('LIMIT_EXCEEDED', `The table spans more than the limit of ${limit}.`);
}

/** A spanning cell repeats its text. A row span ends with its group, and 0 means just that. */
function layGroup(rows: readonly Element[], onCells: (count: number, length: number) => void): (string | null)[][] {
  const slots = rows.map((): (string | null)[] => []);
  for (const [top, row] of rows.entries()) {
    let column = 0;
    for (const cell of cellsOf(row)) {
      while (slots[top][column] !== undefined) column++;
      const text = shownText(cell) || null;
      const end = column + Math.min(spanOf(cell, 'colspan') || 1, MOST_COLSPAN);
      const bottom = Math.min(top + (spanOf(cell, 'rowspan') || rows.length), rows.length);
      onCells((end - column) * (bottom - top), text?.length ?? 0);
      for (let at = top; at < bottom; at++) for (let slot = column; slot < end; slot++) slots[at][slot] ??= text;
      column = end;
    }
  }
  return slots;
}

function isHeading(row: Element): boolean {
  const cells = cellsOf(row);
  if (row.parent && 'name' in row.parent && row.parent.name === 'thead') return true;
  // One <th> before empty cells heads its row, and not the columns.
  return (
    cells.findLastIndex(({ name }) => name === 'th') >= Math.min(1, Math.max(0, cells.length - 1)) &&
    cells.every((cell) => cell.name === 'th' || !shownText(cell))
  );
}

export function layOut(table: Element): LaidRow[] {
  let [cellCount, characters] = [0, 0];
  const groups = rowGroupsOf(table);
  const slots = groups.flatMap((rows) =>
    layGroup(rows, (count, length) => {
      cellCount += count;
      characters += count * length;
      checkSize(cellCount, characters);
    }),
  );
  const rows = groups.flat();
  const isLone = rows.map((row) => cellsOf(row).length === 1);
  const widest = (counts: (row: number) => boolean): number =>
    slots.reduce((most, { length }, row) => (counts(row) ? Math.max(most, length) : most), 0);
  const isBanner = (row: number, width: number): boolean =>
    isLone[row] && width > 1 && slots[row].length >= width && slots[row].every((text) => text === slots[row][0]);
  // A banner often claims more columns than there are, as in colspan="100".
  const width = widest((row) => !isBanner(row, 2)) || Math.min(1, slots.length);
  checkSize(width * rows.length);
  return rows.map((row, index) => {
    const banner = isBanner(index, width);
    const texts = Array.from({ length: width }, (_, at) => (banner && at > 0 ? null : (slots[index][at] ?? null)));
    return { texts, isHeading: isHeading(row), isBanner: banner };
  });
}
