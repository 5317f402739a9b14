import { MISSING_MARKERS } from '../spelling/markers.ts';
import { readNumber } from '../spelling/numbers.ts';
import { readTime } from '../spelling/times.ts';
import { cellCount, cellText, type Grid } from './grid.ts';

export type CellKind = 'blank' | 'marker' | 'text' | 'number' | 'time' | 'boolean';

const MARKERS = new Set(MISSING_MARKERS);

export function kindOfText(text: string): CellKind {
  if (text === '') return 'blank';
  if (MARKERS.has(text)) return 'marker';
  if (/^(true|false)$/i.test(text)) return 'boolean';
  if (!/\d/.test(text)) return /^(NaN|nan)$/.test(text) ? 'marker' : 'text';
  if (readNumber(text.replace(/ ?%$/, ''))) return 'number';
  return readTime(text) || /^\d{4}[-/]\d\d$/.test(text) ? 'time' : 'text';
}

export function isTyped(kind: CellKind | undefined): boolean {
  return kind === 'number' || kind === 'time' || kind === 'boolean';
}

export function wordCount(text: string): number {
  return text.match(/\p{L}{2,}/gu)?.length ?? 0;
}

/** One row as trimmed text, for judging whether it is a title, a header, data or a note. */
export class RowSketch {
  readonly position: number;
  readonly texts: readonly string[];
  /** The columns that hold something. */
  readonly filled: readonly number[];
  /** A blank row lies directly above it. */
  readonly afterGap: boolean;
  readonly #kinds: CellKind[] = [];

  constructor(grid: Grid, row: number, afterGap: boolean) {
    this.position = grid.positions[row];
    this.texts = Array.from({ length: cellCount(grid, row) }, (_, column) =>
      cellText(grid, grid.rowStarts[row] + column),
    );
    this.filled = this.texts.flatMap((text, column) => (text === '' ? [] : [column]));
    this.afterGap = afterGap;
  }

  /** The text of its first cell that holds anything. */
  get lead(): string {
    return this.texts[this.filled[0]] ?? '';
  }

  /** It holds no number, date or boolean. */
  get isWords(): boolean {
    return this.filled.every((column) => !isTyped(this.kindAt(column)));
  }

  kindAt(column: number): CellKind {
    this.#kinds[column] ??= kindOfText(this.texts[column] ?? '');
    return this.#kinds[column];
  }

  /** For a notice. */
  get summary(): string {
    return this.filled.map((column) => this.texts[column]).join(' ');
  }
}

const SAMPLE_ROWS = 30;
const MOST_HEADER_ROWS = 4;

/** The rows from `start` to the next gap, or a few beyond it if those are too few to judge by. */
export function blockFrom(rows: readonly RowSketch[], start: number): RowSketch[] {
  const sample = rows.slice(start, start + SAMPLE_ROWS);
  const end = sample.findIndex((row, index) => index > 0 && row.afterGap && row.isWords);
  return end < 0 ? sample : sample.slice(0, end);
}

/** What most values of each column are, in the block at `start`. Further header rows at its top don't count. */
export function columnKinds(rows: readonly RowSketch[], start: number): CellKind[] {
  const block = blockFrom(rows, start);
  const firstTyped = block.slice(0, MOST_HEADER_ROWS).findIndex((row) => !row.isWords);
  const all = block.slice(Math.max(0, firstTyped));
  const sample = all.some((row) => row.filled.length > 1) ? all.filter((row) => row.filled.length > 1) : all;
  const width = Math.max(0, ...sample.map((row) => row.texts.length));
  return Array.from({ length: width }, (_, column) => {
    const kinds = sample.map((row) => row.kindAt(column)).filter((kind) => kind !== 'blank' && kind !== 'marker');
    const typed = kinds.find(isTyped);
    if (typed && kinds.filter((kind) => kind === typed).length >= kinds.length * 0.6) return typed;
    return kinds.length > 0 ? 'text' : 'blank';
  });
}

/** The value that occurs most often; of several, the earliest. */
export function commonest(numbers: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [0, 0])[0];
}
