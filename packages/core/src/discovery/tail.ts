import { type Grid, holdsNothing, isBlankFrom } from './grid.ts';
import { RowSketch } from './sketch.ts';

/** The most rows that a footer can have. */
const FOOTER_ROWS = 50;

function filledRowCount(grid: Grid): number {
  let count = 0;
  for (let row = 0; row < grid.positions.length && count < FOOTER_ROWS; row++) if (!isBlankFrom(grid, row)) count++;
  return count;
}

/** Holds back the latest grids, for their rows may turn out to be the footer. */
export class Tail {
  readonly grids: Grid[] = [];
  readonly #keepsBlankRows: boolean;

  constructor(keepsBlankRows: boolean) {
    this.#keepsBlankRows = keepsBlankRows;
  }

  hold(grid: Grid): void {
    this.grids.push(grid);
  }

  /** Gives up the grids that enough rows now follow. */
  release(): Grid[] {
    const { grids } = this;
    const isEmpty = (grid?: Grid): boolean =>
      grid?.badRows.length === 0 && grid.positions.every((_, row) => holdsNothing(grid, row, false));
    // An export may end in a million blank rows. The last grid of them is enough to show that there was a gap.
    if (!this.#keepsBlankRows && isEmpty(grids.at(-1)) && isEmpty(grids.at(-2))) return grids.splice(-2, 1);
    let [first, rows, cells] = [grids.length, 0, 0];
    while (first > 0 && rows < FOOTER_ROWS && cells < 1 << 20) {
      const grid = grids[--first];
      rows += filledRowCount(grid) + grid.badRows.length;
      cells += this.#keepsBlankRows || rows > 0 ? grid.cells.length : 0;
    }
    return grids.splice(0, first);
  }

  /** The last rows before a position that are not blank. */
  lastRows(before: number): RowSketch[] {
    const last: [grid: Grid, row: number, afterGap: boolean][] = [];
    let afterGap = false;
    for (const grid of this.grids) {
      for (let row = 0; row < grid.positions.length && grid.positions[row] < before; row++) {
        const isBlank = isBlankFrom(grid, row);
        if (!isBlank && last.push([grid, row, afterGap]) > 2 * FOOTER_ROWS) last.splice(0, FOOTER_ROWS);
        afterGap = isBlank;
      }
    }
    return last.slice(-FOOTER_ROWS).map((place) => new RowSketch(...place));
  }

  /** Where the run of empty rows that leads up to a position starts; that position, if there is none. */
  startOfBlanksBefore(end: number, quotesEveryCell: boolean): number {
    let start = end;
    for (const grid of this.grids.toReversed()) {
      for (let row = grid.positions.length - 1; row >= 0; row--) {
        if (grid.positions[row] >= end) continue;
        if (!holdsNothing(grid, row, quotesEveryCell)) return start;
        start = grid.positions[row];
      }
    }
    return start;
  }
}
