import {
  ByteWriter,
  CELL_TAG,
  counted,
  DataError,
  type Epoch,
  grouped,
  isoOfSerial,
  LIMITS,
  type Notice,
  rowTooLong,
  Spool,
} from '@decant/core';
import { damaged } from '../refusals.ts';
import { type Block, columnLetters } from './address.ts';
import { SHEET_LIMITS } from './limits.ts';
import type { Look } from './number-formats.ts';

/** Cells that hold something, as runs of `CELL_SLOTS` numbers: row, column, and the bounds of the text in `bytes`. */
export interface Piece {
  readonly cells: Int32Array;
  readonly bytes: Buffer;
}

export const CELL_SLOTS = 4;
const PIECE_CELLS = 1 << 15;
const PIECE_BYTES = 1 << 19;
/** LibreOffice's limit, which is above Excel's. */
const MOST_ROWS = 1 << 24;
/** Shared and repeated cells let a small file stand for any amount of text. */
const MOST_BYTES = 4 * 2 ** 30;
const MOST_CELLS = 200_000_000;
const MOST_MERGES = 2_000_000;
const EXAMPLES = 5;

const ODDITIES = {
  ERROR_CELLS: (cells: string) => `Read ${cells} with an error as null`,
  FORMULAS_NOT_CALCULATED: (cells: string) =>
    `Read ${cells} as null, because the file has no result for the formula. To get one, save it from a spreadsheet program`,
  NOT_A_DATE: (cells: string) => `Read ${cells} with a date format as a number, because no day has that number`,
};
type Oddity = keyof typeof ODDITIES;

export function outsideSheet(): DataError {
  return damaged('a cell lies outside the largest sheet');
}

function tooManyCells(): DataError {
  return new DataError('LIMIT_EXCEEDED', 'The sheet expands past the limit of 200 million cells or 4 GiB of text.');
}

/**
 * The cells of a sheet, as text in a spool. A sheet tells its width and its merged cells only at its end, and is read
 * at least twice, so it is parsed once into this.
 */
export class Recording {
  /** Those that span rows. */
  readonly merges: Block[] = [];
  lastMergedRow = 0;
  /** The columns that hold anything lie from `left` up to, but not including, `right`. */
  left: number = SHEET_LIMITS.columns;
  right = 0;
  lastRow = 0;
  /** How many rows hold anything. */
  rowCount = 0;
  readonly #spool = new Spool();
  readonly #text = new ByteWriter(PIECE_BYTES);
  readonly #cells = new Int32Array((PIECE_CELLS + SHEET_LIMITS.columns) * CELL_SLOTS);
  readonly #oddities = new Map<Oddity, { count: number; examples: string[]; rows: number[] }>();
  #slot = 0;
  #lastColumn = -1;
  #cellCount = 0;
  #byteCount = 0;

  /** Cells must come row by row, from left to right. */
  addBytes(row: number, column: number, tag: number, source: Buffer, start: number, end: number): void {
    this.#open(row, column, tag);
    this.#text.put(source, start, end);
    this.#close();
  }

  add(row: number, column: number, tag: number, text: string): void {
    this.#open(row, column, tag);
    this.#text.text(text);
    this.#close();
  }

  addNumber(row: number, column: number, number: number, look: Look, epoch: Epoch): void {
    if (look === 'boolean' && (number === 0 || number === 1)) {
      this.add(row, column, CELL_TAG.untyped, String(number === 1));
      return;
    }
    const isPlain = look === 'number' || look === 'text' || look === 'boolean';
    const iso = isPlain ? undefined : isoOfSerial(number, look, epoch);
    if (!isPlain && iso === undefined) this.note('NOT_A_DATE', row, column, String(number));
    this.add(row, column, iso === undefined ? CELL_TAG.number : CELL_TAG.untyped, iso ?? String(number));
  }

  addMerge(block: Block): void {
    this.lastMergedRow = Math.max(this.lastMergedRow, block.bottom);
    if (block.bottom <= block.top || this.merges.push(block) <= MOST_MERGES) return;
    throw new DataError('LIMIT_EXCEEDED', `More than the limit of ${grouped(MOST_MERGES)} cells are merged down.`);
  }

  note(oddity: Oddity, row: number, column: number, content?: string): void {
    const seen = this.#oddities.get(oddity) ?? { count: 0, examples: [], rows: [] };
    this.#oddities.set(oddity, seen);
    if (seen.count++ >= EXAMPLES) return;
    seen.examples.push(`${content ? `${content.slice(0, 30)} in ` : ''}${columnLetters(column)}${row}`);
    seen.rows.push(row);
  }

  get notices(): Notice[] {
    return [...this.#oddities].map(([code, { count, examples, rows }]) => ({
      code,
      message: `${ODDITIES[code](counted(count, 'cell'))} (${examples.join(', ')}${count > EXAMPLES ? ' and more' : ''}).`,
      lines: rows,
    }));
  }

  /** Refuses at once if so many more cells would pass the limit. */
  expect(cellCount: number): void {
    if (this.#cellCount + cellCount > MOST_CELLS) throw tooManyCells();
  }

  finish(): void {
    this.#flush();
    if (this.rowCount * (this.right - this.left) > MOST_CELLS) throw tooManyCells();
  }

  /** No row is split between pieces. */
  *pieces(): Generator<Piece> {
    const next = this.#spool.reader();
    for (let cells = next(); cells; cells = next()) {
      yield { cells: new Int32Array(new Uint8Array(cells).buffer), bytes: next() as Buffer };
    }
  }

  close(): void {
    this.#spool.close();
  }

  #open(row: number, column: number, tag: number): void {
    const isInOrder = row > this.lastRow || (row === this.lastRow && column > this.#lastColumn);
    if (!isInOrder || row < 1 || column < 0) throw damaged(`the cells of row ${row} are out of order`);
    if (row > MOST_ROWS || column >= SHEET_LIMITS.columns) throw outsideSheet();
    if (row > this.lastRow) {
      if (this.#slot >= PIECE_CELLS * CELL_SLOTS || this.#text.length >= PIECE_BYTES) this.#flush();
      this.rowCount++;
      this.lastRow = row;
      if (column < this.left) this.left = column;
    }
    if (this.#text.length > PIECE_BYTES + LIMITS.rowBytes) throw rowTooLong({ row });
    if (column >= this.right) this.right = column + 1;
    this.#lastColumn = column;
    this.#text.byte(tag);
    this.#cells[this.#slot] = row;
    this.#cells[this.#slot + 1] = column;
    this.#cells[this.#slot + 2] = this.#text.length;
  }

  #close(): void {
    this.#cells[this.#slot + 3] = this.#text.length;
    this.#slot += CELL_SLOTS;
  }

  #flush(): void {
    if (this.#slot === 0) return;
    this.#cellCount += this.#slot / CELL_SLOTS;
    this.#byteCount += this.#text.length;
    if (this.#cellCount > MOST_CELLS || this.#byteCount > MOST_BYTES) throw tooManyCells();
    // A TextBuffer needs spare bytes after its last cell.
    this.#text.text('    ');
    this.#spool.add(new Uint8Array(this.#cells.buffer, 0, this.#slot * Int32Array.BYTES_PER_ELEMENT));
    this.#spool.add(this.#text.written());
    this.#slot = 0;
    this.#text.length = 0;
  }
}
