import type { RawBatch } from '../batch/raw-batch.ts';
import type { Partition, ReadRequest } from '../contracts/table.ts';
import { counted } from '../wording.ts';
import { type CutRules, cut, type Ending, Oddities } from './cut.ts';
import { findFooter } from './footer.ts';
import { type Grid, gridOf, holdsNothing, rowsBetween } from './grid.ts';
import { type Habits, learnHabits } from './habits.ts';
import { findLayout, type Layout } from './layout.ts';
import { clipperFor } from './range.ts';
import { SecondTableWatch } from './second-table.ts';
import { Tail } from './tail.ts';

/** Rows of cells in which a table is to be found. */
export interface GridSource {
  readonly unit: 'line' | 'row';
  /** Written by a program, and so with no titles, notes or blank rows to leave out. */
  readonly isTidy?: boolean;
  readonly quotesEveryCell?: boolean;
  grids(partition?: Partition): AsyncIterable<Grid>;
}

const NEVER = Number.POSITIVE_INFINITY;
/** Padding short rows can multiply the cells of a grid, so one is cut in pieces of about this many. */
const MOST_CELLS = 1 << 19;

/** The table in a grid of cells, without its titles, notes and totals. Any other row that doesn't fit is a bad row. */
export class DiscoveredTable {
  readonly layout: Layout;
  readonly #source: GridSource;
  readonly #request: ReadRequest;
  readonly #clip: (grids: AsyncIterable<Grid>) => AsyncIterable<Grid>;
  #ending: Ending = { end: NEVER, secondTable: NEVER };
  #isSettled = false;
  #hasFooter = false;
  #habits: Promise<Habits> | undefined;

  private constructor(source: GridSource, request: ReadRequest, layout: Layout) {
    this.#source = source;
    this.#request = request;
    this.#clip = clipOf(request);
    this.layout = layout;
  }

  static async in(source: GridSource, request: ReadRequest): Promise<DiscoveredTable> {
    const layout = await findLayout(clipOf(request)(source.grids()), source.unit, request, source.isTidy ?? false);
    return new DiscoveredTable(source, request, layout);
  }

  get headerLines(): number[] {
    return this.layout.header.map(({ position }) => position);
  }

  /** Whether a complete reading has found anything below the table. */
  get hasFooter(): boolean {
    return this.#hasFooter;
  }

  /** The first complete reading finds where the table ends. After it, each row is judged alone, so parts can be read apart. */
  async *batches(partition?: Partition): AsyncGenerator<RawBatch> {
    const isFirst = !this.#isSettled && !partition;
    const oddities = new Oddities();
    let isEmpty = true;
    try {
      for await (const grid of isFirst ? this.#watched() : this.#body(NEVER, partition)) {
        for (const piece of this.#piecesOf(grid)) {
          isEmpty = false;
          yield await cut(piece, this.#rules(), oddities);
        }
      }
      if (isEmpty) yield await cut(EMPTY_GRID, this.#rules(), oddities);
    } finally {
      if (isFirst) this.#report(oddities);
    }
  }

  /** Rows that will be left out don't count, since even an empty piece costs something for each column. */
  *#piecesOf(grid: Grid): Generator<Grid> {
    const { positions } = grid;
    const most = Math.max(1, Math.floor(MOST_CELLS / Math.max(1, this.layout.names.length)));
    let from = 0;
    for (let row = 0, count = 0; positions.length > most && row < positions.length; row++) {
      if (!this.#keepsBlankRows && holdsNothing(grid, row, this.#source.quotesEveryCell ?? false)) continue;
      if (count > 0 && count % most === 0) {
        yield rowsBetween(grid, from, positions[row]);
        from = positions[row];
      }
      count++;
    }
    yield rowsBetween(grid, from, NEVER);
  }

  async *#body(end: number, partition?: Partition): AsyncGenerator<Grid> {
    for await (const grid of this.#clip(this.#source.grids(partition))) {
      yield rowsBetween(grid, this.layout.start, end);
      if (grid.positions[grid.positions.length - 1] >= end) return;
    }
  }

  /** The rows of data, each passed on only once it is known whether the table ends before it. */
  async *#watched(): AsyncGenerator<Grid> {
    const isPlain = this.#source.isTidy || this.#request.range !== undefined;
    const watch = isPlain || this.layout.names.length < 2 ? undefined : new SecondTableWatch(this.layout);
    const tail = new Tail(this.#keepsBlankRows);
    for await (const grid of this.#body(NEVER)) {
      if (this.#isSettled || this.#source.isTidy) {
        yield* [...tail.grids.splice(0), grid];
        continue;
      }
      watch?.see(grid);
      tail.hold(grid);
      if (watch?.found === undefined) yield* tail.release();
      else await this.#settle(tail, watch.found, isPlain);
    }
    if (!this.#isSettled) await this.#settle(tail, NEVER, isPlain);
    yield* tail.grids;
  }

  async #settle(tail: Tail, secondTable: number, isPlain: boolean): Promise<void> {
    const { notify, keepBlankRows } = this.#request;
    const footer = isPlain
      ? undefined
      : await findFooter(tail.lastRows(secondTable), this.layout, (end) => this.#body(end), notify);
    const end = footer ?? secondTable;
    const keepsLastBlanks = this.#source.isTidy || (keepBlankRows && end === NEVER);
    this.#ending = {
      end: keepsLastBlanks ? end : tail.startOfBlanksBefore(end, this.#source.quotesEveryCell ?? false),
      secondTable,
    };
    this.#hasFooter = end !== NEVER;
    this.#isSettled = true;
  }

  /** In a single column, an empty line is how null is written. */
  get #keepsBlankRows(): boolean {
    const { names, isDoubleSpaced } = this.layout;
    return Boolean(this.#source.isTidy || this.#request.keepBlankRows || (names.length === 1 && !isDoubleSpaced));
  }

  #rules(): CutRules {
    return {
      layout: this.layout,
      ending: this.#ending,
      keepsBlankRows: this.#keepsBlankRows,
      quotesEveryCell: this.#source.quotesEveryCell ?? false,
      habits: () => {
        this.#habits ??= learnHabits(this.#body(NEVER), this.layout, this.#request.limit ?? NEVER).then((habits) =>
          this.#request.padShortRows ? { ...habits, dropsEmptyCells: true } : habits,
        );
        return this.#habits;
      },
    };
  }

  #report({ blank, comments, padded }: Oddities): void {
    const { unit } = this.layout;
    const reports = [
      { code: 'BLANK_ROWS_SKIPPED', seen: blank, what: `Left out ${counted(blank.count, 'blank row')}` },
      { code: 'COMMENTS_SKIPPED', seen: comments, what: `Left out ${counted(comments.count, 'comment')}` },
      { code: 'SHORT_ROWS_PADDED', seen: padded, what: `Filled ${counted(padded.count, 'short row')} with nulls` },
    ];
    for (const { code, seen, what } of reports) {
      if (seen.count > 0)
        this.#request.notify({ code, message: `${what} (${seen.describe(unit)}).`, lines: seen.positions });
    }
  }
}

const EMPTY_GRID = gridOf([], []);

function clipOf({ range }: ReadRequest): (grids: AsyncIterable<Grid>) => AsyncIterable<Grid> {
  return range === undefined ? (grids) => grids : clipperFor(range);
}
