import {
  type BadRow,
  bytesBelow,
  bytesEqual,
  type Dialect,
  firstFlagged,
  type Grid,
  LIMITS,
  NULL_BOUND,
  repeatByte,
  Sightings,
  TextBuffer,
  TextColumn,
  tooManyFields,
} from '@decant/core';
import { closeOfBackslashed, dropBackslashes, rowTextOf, unescapeCell } from './quotes.ts';
import { BLOCK_BYTES, stopsInBlock } from './stops.ts';

const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;
/** Line ends are found with one test for all low bytes; the others among them are rare. */
const ABOVE_CR = repeatByte(CR + 1);
const NONE = -1;
const MOST_BOUNDS = LIMITS.fields * 2;

/** How the scanning of a row or a quoted cell ended, if not with the offset after it. */
const UNFINISHED = -1;
const BROKEN = -2;
const STRAY_QUOTE = -3;

export type ScannerDialect = Pick<Dialect, 'delimiter' | 'quote' | 'skipInitialSpace'>;

/** Bytes to scan, followed by a block of spare ones. The scanner unescapes cells in place. */
export interface Window {
  readonly bytes: Buffer;
  readonly length: number;
  readonly isLast: boolean;
}

/** The offset of the first line end or `wanted` byte. A line feed after the data guarantees one. */
function findStop(view: DataView, from: number, wanted: number, wantedWord: number): number {
  let at = from;
  for (;;) {
    const word = view.getInt32(at, true);
    const flags = bytesEqual(word, wantedWord) | bytesBelow(word, ABOVE_CR);
    if (flags === 0) {
      at += 4;
      continue;
    }
    at += firstFlagged(flags);
    const byte = view.getUint8(at);
    if (byte === wanted || byte === LF || byte === CR) return at;
    at++;
  }
}

function grown<T extends Int32Array | Float64Array>(array: T): T {
  const larger = new (array.constructor as new (length: number) => T)(array.length * 2);
  larger.set(array);
  return larger;
}

/**
 * Splits RFC 4180 text, with any one-byte delimiter, into cells without making a string of any. A quote inside an
 * unquoted cell is text. So is an opening quote whose partner, on the same line, doesn't end the cell.
 */
export class Scanner {
  /** The line on which the next row starts. */
  line: number;
  readonly strayQuotes = new Sightings();
  readonly backslashedQuotes = new Sightings();
  readonly #delimiter: number;
  readonly #quote: number;
  readonly #skipsSpaces: boolean;
  #window: Window = { bytes: Buffer.alloc(0), length: 0, isLast: false };
  #view: DataView = new DataView(new ArrayBuffer(0));
  #bounds = new Int32Array(0);
  #boundCount = 0;
  /** Whether the row being scanned has turned out to hold any of the four things below. */
  #isOdd = false;
  #innerLines = 0;
  #hasStrayQuote = false;
  #escapedCells: number[] = [];
  #backslashedCells: number[] = [];
  #expectedRows = 64;

  constructor({ delimiter, quote, skipInitialSpace }: ScannerDialect, line = 1) {
    this.#delimiter = delimiter ? delimiter.charCodeAt(0) : LF;
    this.#quote = quote ? quote.charCodeAt(0) : NONE;
    this.#skipsSpaces = skipInitialSpace;
    this.line = line;
  }

  /** Gives the complete rows of a window, and how many bytes they took. */
  scan(window: Window): { grid: Grid; consumed: number } {
    const { bytes, length } = window;
    const text = new TextBuffer(bytes);
    bytes[length] = LF;
    this.#window = window;
    this.#view = text.view;
    this.#bounds = new Int32Array(Math.max(1024, Math.ceil(this.#boundCount * 0.55) * 2));
    this.#boundCount = 0;
    let rowStarts = new Int32Array(this.#expectedRows);
    let offsets = new Int32Array(this.#expectedRows);
    let positions = new Float64Array(this.#expectedRows);
    const badRows: BadRow[] = [];
    // Rows that `rowTextOf` could not rebuild, by line.
    const originals = new Map<number, string>();
    let rows = 0;
    let at = 0;
    while (at < length) {
      const firstBound = this.#boundCount;
      const next = this.#scanRow(at);
      if (next < 0) {
        this.#boundCount = firstBound;
        const resume = next === BROKEN ? this.#setAside(at, badRows) : UNFINISHED;
        if (resume === UNFINISHED) break;
        at = resume;
        continue;
      }
      if (rows + 2 > rowStarts.length)
        [rowStarts, offsets, positions] = [grown(rowStarts), grown(offsets), grown(positions)];
      offsets[rows] = at;
      positions[rows++] = this.line;
      rowStarts[rows] = this.#boundCount >> 1;
      if (this.#boundCount - firstBound > MOST_BOUNDS) throw tooManyFields({ line: this.line });
      if (this.#isOdd) {
        if (this.#backslashedCells.length > 0) originals.set(this.line, text.decode(at, next).replace(/\r?\n?$/, ''));
        this.#mendRow();
      }
      this.line++;
      at = next;
    }
    this.#expectedRows = Math.ceil(rows * 1.1) + 64;

    const cells = new TextColumn(
      text,
      { bounds: this.#bounds, first: 0, step: 2, length: this.#boundCount >> 1 },
      'untyped',
    );
    const contentAt = (position: number): string => {
      const row = rowAt(positions, rows, position);
      return originals.get(position) ?? rowTextOf(cells, rowStarts[row], rowStarts[row + 1], offsets[row], this.#quote);
    };
    const grid = {
      cells,
      rowStarts: rowStarts.subarray(0, rows + 1),
      positions: positions.subarray(0, rows),
      badRows,
      contentAt,
    };
    return { grid, consumed: Math.min(at, length) };
  }

  #scanRow(from: number): number {
    const { bytes } = this.#window;
    const view = this.#view;
    const delimiter = this.#delimiter;
    const delimiterWord = repeatByte(delimiter);
    const quote = this.#quote;
    let bounds = this.#bounds;
    let count = this.#boundCount;
    const firstBound = count;
    const skipsSpaces = this.#skipsSpaces;
    let at = from;
    // The bytes up to the end of this block have been searched, and these are the stops not yet reached.
    let block = from - BLOCK_BYTES;
    let stops = 0;
    if (this.#isOdd) this.#forgetRow();
    for (;;) {
      if (count === bounds.length) {
        if (count - firstBound > MOST_BOUNDS) throw tooManyFields({ line: this.line });
        bounds = grown(bounds);
        this.#bounds = bounds;
      }
      if (skipsSpaces && bytes[at] === SPACE) {
        while (bytes[at] === SPACE) at++;
        stops = 0;
        block = at - BLOCK_BYTES;
      }
      let end = bytes[at] === quote ? this.#scanQuoted(at, count) : STRAY_QUOTE;
      let stop: number;
      if (end === STRAY_QUOTE) {
        do {
          while (stops === 0) {
            block += BLOCK_BYTES;
            stops = stopsInBlock(view, block, delimiterWord);
          }
          end = block + 31 - Math.clz32(stops & -stops);
          stops &= stops - 1;
          stop = bytes[end];
        } while (stop !== delimiter && stop !== LF && stop !== CR);
        bounds[count] = end === at ? NULL_BOUND : at;
        bounds[count + 1] = end === at ? NULL_BOUND : end;
      } else if (end < 0) return end;
      else {
        stop = bytes[end];
        stops = 0;
        block = end + 1 - BLOCK_BYTES;
      }
      count += 2;
      if (stop === LF || stop === CR) {
        this.#boundCount = count;
        return this.#afterLineEnd(end);
      }
      at = end + 1;
    }
  }

  /** Records the quoted cell that opens at `open`, and gives the offset of the delimiter or line end after it. */
  #scanQuoted(open: number, bound: number): number {
    const { bytes, length, isLast } = this.#window;
    const quote = this.#quote;
    const quoteWord = repeatByte(quote);
    let lines = 0;
    let isEscaped = false;
    let close = open + 1;
    for (; ; close++) {
      close = findStop(this.#view, close, quote, quoteWord);
      if (close >= length) return isLast ? (this.#scanBackslashed(open, bound) ?? BROKEN) : UNFINISHED;
      if (bytes[close] !== quote) {
        if (bytes[close] === LF || bytes[close + 1] !== LF) lines++;
      } else if (bytes[close + 1] === quote) {
        isEscaped = true;
        close++;
      } else break;
    }
    let end = close + 1;
    while (bytes[end] === SPACE && this.#delimiter !== SPACE) end++;
    if (!this.#endsCell(bytes[end])) {
      const backslashed = this.#scanBackslashed(open, bound);
      if (backslashed !== undefined) return backslashed;
      // Across lines, the likelier story is that the quote was never closed and this one opens another cell.
      if (lines > 0) return BROKEN;
      this.#hasStrayQuote = true;
      this.#isOdd = true;
      return STRAY_QUOTE;
    }
    this.#bounds[bound] = open + 1;
    this.#bounds[bound + 1] = close;
    if (lines === 0 && !isEscaped) return end;
    this.#isOdd = true;
    this.#innerLines += lines;
    if (isEscaped) this.#escapedCells.push(bound);
    return end;
  }

  #endsCell(byte: number): boolean {
    return byte === this.#delimiter || byte === LF || byte === CR;
  }

  /** The first `\"` of a file may come long after the sample that chose its dialect, so a cell that fails is tried so. */
  #scanBackslashed(open: number, bound: number): number | undefined {
    const { bytes, length, isLast } = this.#window;
    const close = closeOfBackslashed(bytes, open);
    if (close + 1 >= length && !isLast) return UNFINISHED;
    if (bytes[close] !== this.#quote || !this.#endsCell(bytes[close + 1])) return undefined;
    this.#bounds[bound] = open + 1;
    this.#bounds[bound + 1] = close;
    this.#backslashedCells.push(bound);
    this.#isOdd = true;
    return close + 1;
  }

  #afterLineEnd(end: number): number {
    const { bytes, length, isLast } = this.#window;
    const next = bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1;
    return next > length && !isLast ? UNFINISHED : next;
  }

  /** Only now, because an unfinished row is scanned again from its original bytes. */
  #mendRow(): void {
    const bounds = this.#bounds;
    for (const bound of this.#escapedCells) {
      bounds[bound + 1] = unescapeCell(this.#window.bytes, bounds[bound], bounds[bound + 1], this.#quote);
    }
    for (const bound of this.#backslashedCells) {
      bounds[bound + 1] = dropBackslashes(this.#window.bytes, bounds[bound], bounds[bound + 1], this.#quote);
    }
    if (this.#backslashedCells.length > 0) this.backslashedQuotes.add(this.line);
    if (this.#hasStrayQuote) this.strayQuotes.add(this.line);
    this.line += this.#innerLines;
  }

  #forgetRow(): void {
    this.#isOdd = false;
    this.#innerLines = 0;
    this.#hasStrayQuote = false;
    this.#escapedCells = [];
    this.#backslashedCells = [];
  }

  /** Makes a bad row of the lines up to the one with the unclosed quote, and gives the offset after them. */
  #setAside(from: number, badRows: BadRow[]): number {
    let [end, next] = [from, from];
    for (let line = 0; line <= this.#innerLines; line++) {
      end = findStop(this.#view, next, LF, repeatByte(LF));
      next = this.#afterLineEnd(end);
    }
    if (next === UNFINISHED) return next;
    badRows.push({
      position: this.line,
      reason: 'A quote opens a cell and is not closed.',
      hint: 'If quotes are ordinary text in this file, use --quote none.',
      content: this.#window.bytes.toString('utf8', from, end),
    });
    this.line += this.#innerLines + 1;
    return next;
  }
}

function rowAt(positions: Float64Array, count: number, position: number): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positions[middle] < position) low = middle + 1;
    else high = middle;
  }
  return low;
}
