// Splits a sample by one candidate dialect, and measures how much the result looks like a table.
import { commonest, isTyped, kindOfText, NULL_BOUND, TextBuffer } from '@decant/core';
import { Scanner, type ScannerDialect } from './scanner.ts';
import { BLOCK_BYTES } from './stops.ts';

const SPARE_BYTES = BLOCK_BYTES + 1;
const MOST_ROWS = 200;
const CELLS_JUDGED = 400;

export interface Sample {
  readonly text: string;
  /** It is the whole file. */
  readonly isComplete: boolean;
}

export interface TrialCell {
  readonly text: string;
  readonly isQuoted: boolean;
}

/** A sample as one dialect splits it, without its blank rows and comments. */
export interface Trial {
  readonly rows: readonly (readonly TrialCell[])[];
  /** The usual number of cells in the rows that have more than one; 0 if none has. */
  readonly width: number;
  /** Rows with unclosed or stray quotes. */
  readonly unclosed: number;
  readonly strays: number;
}

const trials = new WeakMap<Sample, Map<string, Trial>>();

/** Sniffing asks for most trials more than once, and before the scanner is compiled each takes milliseconds. */
export function tryDialect(sample: Sample, dialect: ScannerDialect): Trial {
  const known = trials.get(sample) ?? new Map<string, Trial>();
  const key = JSON.stringify(dialect);
  const trial = known.get(key) ?? runTrial(sample, dialect);
  trials.set(sample, known.set(key, trial));
  return trial;
}

function runTrial({ text, isComplete }: Sample, dialect: ScannerDialect): Trial {
  const bytes = Buffer.from(`${text}${' '.repeat(SPARE_BYTES)}`);
  const scanned = new Scanner(dialect).scan({ bytes, length: bytes.length - SPARE_BYTES, isLast: isComplete });
  const { bounds, rowStarts, positions } = scanned;
  const buffer = new TextBuffer(bytes);
  const rows: TrialCell[][] = [];
  const comments: TrialCell[][] = [];
  for (let row = 0; row < positions.length && rows.length < MOST_ROWS; row++) {
    const cells: TrialCell[] = [];
    for (let cell = rowStarts[row]; cell < rowStarts[row + 1]; cell++) {
      const start = bounds[cell * 2];
      if (start === NULL_BOUND) cells.push({ text: '', isQuoted: false });
      else
        cells.push({
          text: buffer.slice(start, bounds[cell * 2 + 1]),
          isQuoted: bytes[start - 1] === dialect.quote.charCodeAt(0),
        });
    }
    if (/^#+(\s|$)/.test(cells[0].text)) comments.push(cells);
    else if (cells.length > 1 || cells[0].text.trim() !== '') rows.push(cells);
  }
  const all = rows.length > 0 ? rows : comments;
  const width = commonest(
    all
      .map((cells) => cells.length)
      .filter((count) => count > 1)
      .reverse(),
  );
  return {
    rows: all,
    width,
    unclosed: scanned.badRows.length,
    strays: scanned.strayQuotes.count + scanned.backslashedQuotes.count,
  };
}

/** From 0 to 1: how steadily the rows keep one width. Lone cells before and after them may be titles and notes. */
export function steadiness({ rows, width, unclosed }: Trial): number {
  const first = rows.findIndex((cells) => cells.length > 1);
  const last = rows.findLastIndex((cells) => cells.length > 1);
  if (first < 0) return 0;
  const credit = rows
    .slice(first, last + 1)
    .reduce((sum, { length }) => sum + (length === width ? 1 : length > 1 ? 0.6 : 0), 0);
  const outside = first + (rows.length - 1 - last) * (first === 0 ? 0.25 : 1);
  return credit / (last + 1 - first + outside * 0.75 + unclosed);
}

function neatnessOf({ text, isQuoted }: TrialCell): number {
  const trimmed = text.trim();
  if (trimmed === '') return 0.8;
  if (isQuoted || /^'[^']*'$/.test(trimmed) || isTyped(kindOfText(trimmed))) return 1;
  if (/(^|\s)'[^']*$|^[^']*[^s']'$/.test(trimmed)) return 0.35;
  if (/^"|"$|[,;|\t]"|"[,;|\t]/.test(trimmed)) return 0.1;
  // Prose puts a space after its commas and semicolons.
  return /\t|[,;|](?! )/.test(text) ? 0.35 : /[;|]/.test(text) ? 0.6 : /,/.test(text) ? 0.75 : 0.85;
}

/** From 0 to 1: how little the cells look as if they held other cells, or had been cut in two. */
export function neatness({ rows, width }: Trial): number {
  const fitting = rows.filter((cells) => cells.length === width);
  const judged = [rows[0], ...fitting.slice(0, Math.ceil(CELLS_JUDGED / width))].flat().slice(0, CELLS_JUDGED * 2);
  return judged.reduce((sum, cell) => sum + neatnessOf(cell), 0) / judged.length;
}
