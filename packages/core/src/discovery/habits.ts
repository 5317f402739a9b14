import { cellCount, type Grid, isBlankCell, isBlankFrom, isNullCell } from './grid.ts';
import type { Layout } from './layout.ts';

/** What a file's writer does with empty cells at the end of a row. It tells a harmless odd row from a damaged one. */
export interface Habits {
  /** Short rows lack only empty cells. */
  readonly dropsEmptyCells: boolean;
  /** Empty cells past the last column are not the result of a stray delimiter earlier in the row. */
  readonly addsEmptyCells: boolean;
}

/** Goes through the rows of data, but no further than about `most`. */
export async function learnHabits(grids: AsyncIterable<Grid>, layout: Layout, most: number): Promise<Habits> {
  const width = layout.names.length;
  let [rows, short, loneCells, long, endInNull, endBlank] = [0, 0, 0, 0, 0, 0];
  for await (const grid of grids) {
    for (let row = 0; row < grid.positions.length; row++) {
      if (isBlankFrom(grid, row)) continue;
      const count = cellCount(grid, row);
      const last = grid.rowStarts[row + 1] - 1;
      rows++;
      // Lone cells at the very end may be notes, so they count only once another row follows.
      if (count === 1 && width > 2) loneCells++;
      else {
        short += loneCells + (count < layout.leastCells ? 1 : 0);
        loneCells = 0;
      }
      if (count > width) long += isBlankFrom(grid, row, width) ? 1 : 0;
      else if (isNullCell(grid, last)) endInNull++;
      if (count === width && isBlankCell(grid, last)) endBlank++;
    }
    if (rows >= most) break;
  }
  const isHabit = (count: number): boolean => count > 1 && (count * 10 >= rows || count >= 100);
  const isUniform = short === rows - loneCells;
  return {
    dropsEmptyCells: isHabit(short) && (endInNull === 0 || isUniform),
    addsEmptyCells: (isHabit(long) && long * 2 >= rows) || long === rows || endBlank === 0,
  };
}
