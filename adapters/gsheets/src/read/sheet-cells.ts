import { counted, type Grid, type ReadRequest, Replay, Sightings } from '@decant/core';
import { hasNote } from '../note.ts';
import type { Sheet, Spreadsheet } from '../spreadsheet.ts';
import type { CellValue } from './cell-value.ts';
import { exactGrid, type PageCells, untypedGrid } from './page-grid.ts';
import { type Page, pageRowsOf, pagesOf } from './pages.ts';

/** A sheet's cells, fetched as far as they are read and spooled, so that an edit can't come between two readings. */
export class SheetCells {
  /** The last row with anything in it, among those fetched so far. */
  lastFilled = 0;
  readonly #replay: Replay;
  readonly #sheet: Sheet;

  constructor(spreadsheet: Spreadsheet, sheet: Sheet, request: ReadRequest) {
    this.#sheet = sheet;
    this.#replay = new Replay(() => this.#fetch(spreadsheet, request));
  }

  async firstRow(): Promise<readonly CellValue[]> {
    for await (const { first, rows } of this.#pages()) return first === 1 ? rows[0] : [];
    return [];
  }

  /** Every row up to the last with anything in it, and then as many blank ones as `blanksAfter` gives for that row. */
  async *grids(blanksAfter: (lastFilled: number) => number): AsyncGenerator<Grid> {
    let next = 1;
    for await (const page of this.#pages()) {
      yield* this.#blanks(next, page.first);
      next = page.first + page.rows.length;
      yield this.#gridOf(page);
    }
    yield* this.#blanks(next, next + blanksAfter(next - 1));
  }

  close(): void {
    this.#replay.close();
  }

  *#blanks(from: number, to: number): Generator<Grid> {
    const step = pageRowsOf(this.#sheet);
    for (let first = from; first < to; first += step) {
      yield this.#gridOf({ first, rows: new Array(Math.min(step, to - first)).fill([]), textColumns: [] });
    }
  }

  #gridOf(page: PageCells): Grid {
    return (hasNote(this.#sheet) ? exactGrid : untypedGrid)(page, this.#sheet.columnCount);
  }

  async *#pages(): AsyncGenerator<Page> {
    for await (const chunk of this.#replay.chunks()) yield JSON.parse(String(chunk));
  }

  async *#fetch(spreadsheet: Spreadsheet, { signal, notify }: ReadRequest): AsyncGenerator<Buffer> {
    const errors = new Sightings();
    try {
      for await (const page of pagesOf(spreadsheet, this.#sheet, { signal })) {
        for (const row of page.errorRows) errors.add(row);
        this.lastFilled = page.first + page.rows.length - 1;
        yield Buffer.from(JSON.stringify(page));
      }
    } finally {
      const message = `Read ${counted(errors.count, 'error cell')}, such as #N/A, as null (${errors.describe('row')}).`;
      if (errors.count > 0) notify({ code: 'ERROR_CELLS', message, lines: errors.positions });
    }
  }
}
