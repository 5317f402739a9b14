import { TextColumn } from '../batch/text-column.ts';
import { cellCount, cellText, type Grid, isBlankFrom } from './grid.ts';
import type { Layout } from './layout.ts';
import { isTyped, RowSketch } from './sketch.ts';

/** Watches the rows go by for the header of another table: the same header again, or words where values should be. */
export class SecondTableWatch {
  /** The position of that header. */
  found: number | undefined;
  readonly #layout: Layout;
  readonly #header: RowSketch | undefined;
  readonly #firstName: Buffer;
  #afterGap = false;
  /** A row that is a header if the next bears it out. */
  #candidate: RowSketch | undefined;

  constructor(layout: Layout) {
    this.#layout = layout;
    const header = layout.header.at(-1);
    this.#header = header && header.filled.length > 1 ? header : undefined;
    this.#firstName = Buffer.from(this.#header?.lead ?? '');
  }

  see(grid: Grid): void {
    const { leastCells, isDoubleSpaced } = this.#layout;
    for (let row = 0; row < grid.positions.length && this.found === undefined; row++) {
      if (isBlankFrom(grid, row)) {
        this.#afterGap = !isDoubleSpaced;
        if (!isDoubleSpaced) this.#candidate = undefined;
      } else if (
        this.#afterGap ||
        this.#candidate ||
        cellCount(grid, row) < leastCells ||
        this.#startsLikeHeader(grid, row)
      ) {
        this.#examine(new RowSketch(grid, row, this.#afterGap));
      }
    }
  }

  #startsLikeHeader(grid: Grid, row: number): boolean {
    if (!this.#header || this.#header.filled[0] >= cellCount(grid, row)) return false;
    const { cells } = grid;
    const index = grid.rowStarts[row] + this.#header.filled[0];
    if (cells instanceof TextColumn) {
      const at = cells.first + index * cells.step;
      const start = cells.bounds[at];
      if (cells.bounds[at + 1] - start !== this.#firstName.length || cells.text.bytes[start] !== this.#firstName[0])
        return false;
    }
    return cellText(grid, index) === this.#header.lead;
  }

  #examine(row: RowSketch): void {
    if (this.#candidate && this.#bearsOut(this.#candidate, row)) this.found = this.#candidate.position;
    else if (this.#repeatsHeader(row)) this.found = row.position;
    this.#candidate = this.#couldBeHeader(row) ? row : undefined;
    // The second table may have a title.
    if (row.filled.length > 1) this.#afterGap = false;
  }

  #repeatsHeader(row: RowSketch): boolean {
    const names = this.#header?.texts ?? [];
    const shared = row.filled.filter((column) => column < names.length);
    return shared.length > 1 && row.isWords && shared.every((column) => row.texts[column] === names[column]);
  }

  #couldBeHeader(row: RowSketch): boolean {
    const isSetOff = row.afterGap || row.texts.length < this.#layout.leastCells;
    return isSetOff && row.filled.length > 1 && row.filled.every((column) => row.kindAt(column) === 'text');
  }

  #bearsOut(header: RowSketch, next: RowSketch): boolean {
    const { kinds, names } = this.#layout;
    if (next.texts.length !== header.texts.length || next.filled.length < 2) return false;
    if (header.afterGap && header.texts.length > names.length) return true;
    const breaksType = header.filled.some((column) => isTyped(kinds[column]));
    const startsType = header.filled.some((column) => isTyped(next.kindAt(column)));
    if (!header.afterGap) return breaksType && startsType;
    return breaksType || header.filled.some((column) => isTyped(next.kindAt(column)) && this.#isNeverTyped(column));
  }

  #isNeverTyped(column: number): boolean {
    return this.#layout.kinds[column] === 'text' && !this.#layout.sample.some((row) => isTyped(row.kindAt(column)));
  }
}
