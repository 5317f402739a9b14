// Cuts the rows of a grid into the columns of the table, and sets aside those that don't fit.
import { type BadRow, byPosition } from '../batch/bad-row.ts';
import { type Column, ValueColumn } from '../batch/column.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { TextColumn } from '../batch/text-column.ts';
import { Sightings } from '../notice.ts';
import { counted } from '../wording.ts';
import { cellCount, cellText, contentOf, type Grid, holdsNothing, isBlankFrom } from './grid.ts';
import type { Habits } from './habits.ts';
import type { Layout } from './layout.ts';
import { isComment } from './titles.ts';

/** Where the table ends. Until the first reading has come that far, each is infinite. */
export interface Ending {
  /** The first position that is not data: a footer, trailing blank rows or a second table. */
  readonly end: number;
  readonly secondTable: number;
}

export interface CutRules {
  readonly layout: Layout;
  readonly ending: Ending;
  readonly keepsBlankRows: boolean;
  /** A row of `""` is data, unless the writer quotes every cell. */
  readonly quotesEveryCell: boolean;
  /** Asked for only if a row has the wrong number of cells. */
  readonly habits: () => Promise<Habits>;
}

/** Rows that were left out or mended, for the notices. */
export class Oddities {
  readonly blank = new Sightings();
  readonly comments = new Sightings();
  readonly padded = new Sightings();
}

function isRegular(grid: Grid, width: number, end: number): boolean {
  const count = grid.positions.length;
  if (grid.positions[count - 1] >= end) return false;
  for (let row = 0; row < count; row++) if (cellCount(grid, row) !== width || isBlankFrom(grid, row)) return false;
  return true;
}

/** Splits cells that lie row after row, all rows being of one width. */
function columnsOf(cells: Column, first: number, width: number, length: number): Column[] {
  return Array.from({ length: width }, (_, column) => {
    if (cells instanceof TextColumn) return cells.every(width, first + column, length);
    return new ValueColumn(Array.from({ length }, (_, row) => cells.get(first + row * width + column)));
  });
}

function isCommentRow(grid: Grid, row: number, { hasComments }: Layout): boolean {
  const text = cellText(grid, grid.rowStarts[row]);
  return hasComments ? isComment(text) : /^#+\s/.test(text);
}

async function faultOf(
  grid: Grid,
  row: number,
  { layout, habits }: CutRules,
): Promise<Pick<BadRow, 'reason' | 'hint'> | undefined> {
  const count = cellCount(grid, row);
  const width = layout.names.length;
  const reason = `The row has ${counted(count, 'cell')}, but the ${layout.header.length > 0 ? 'header' : 'table'} has ${width}.`;
  if (count < width) {
    const hint = 'If only empty cells are missing, use --pad-short-rows; if it is not part of the table, use --range.';
    return (await habits()).dropsEmptyCells ? undefined : { reason, hint };
  }
  if (isBlankFrom(grid, row, width) && (await habits()).addsEmptyCells) return undefined;
  const hint =
    width === 1
      ? 'To read each line as one cell, use --delimiter none.'
      : 'If it is not part of the table, use --range.';
  return { reason, hint };
}

async function sortRows(
  grid: Grid,
  rules: CutRules,
  oddities: Oddities,
): Promise<{ kept: number[]; badRows: BadRow[] }> {
  const { layout, ending } = rules;
  const kept: number[] = [];
  const badRows = [...grid.badRows];
  for (let row = 0; row < grid.positions.length; row++) {
    const position = grid.positions[row];
    const count = cellCount(grid, row);
    if (holdsNothing(grid, row, rules.quotesEveryCell)) {
      if (rules.keepsBlankRows && position < ending.end) kept.push(row);
      else oddities.blank.add(position);
    } else if (position >= ending.secondTable) {
      const reason = `A second table starts at ${layout.unit} ${ending.secondTable}.`;
      const hint = `Choose one with --range 1:${ending.end - 1} or --range ${ending.secondTable}:, or read both as one with --range 1:.`;
      badRows.push({ position, reason, hint, content: contentOf(grid, row) });
    } else if (position >= ending.end) continue;
    else if (count >= layout.leastCells && count <= layout.names.length) kept.push(row);
    else if (isCommentRow(grid, row, layout)) oddities.comments.add(position);
    else {
      const fault = await faultOf(grid, row, rules);
      if (fault) badRows.push({ position, ...fault, content: contentOf(grid, row) });
      else kept.push(row);
      if (!fault && count < layout.leastCells) oddities.padded.add(position);
    }
  }
  return { kept, badRows: badRows.sort(byPosition) };
}

export async function cut(grid: Grid, rules: CutRules, oddities: Oddities): Promise<RawBatch> {
  const { names, unnamed: optional, unit } = rules.layout;
  const width = names.length;
  const shared = { names, optional, origin: { unit } };
  const { positions, rowStarts, cells } = grid;
  if (isRegular(grid, width, rules.ending.end)) {
    return {
      ...shared,
      columns: columnsOf(cells, rowStarts[0], width, positions.length),
      positions,
      badRows: grid.badRows,
    };
  }
  const { kept, badRows } = await sortRows(grid, rules, oddities);
  const indexes = new Int32Array(kept.length * width).fill(-1);
  kept.forEach((row, index) => {
    const count = Math.min(width, cellCount(grid, row));
    for (let column = 0; column < count; column++) indexes[index * width + column] = rowStarts[row] + column;
  });
  return {
    ...shared,
    columns: columnsOf(cells.take(indexes), 0, width, kept.length),
    positions: kept.map((row) => positions[row]),
    badRows,
  };
}
