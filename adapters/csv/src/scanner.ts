import { type BadRow, type Dialect, LIMITS, Sightings, tooManyFields } from '@decant/core';
import { closeOfBackslashed, dropBackslashes, unescapeCell } from './quotes.ts';
import { findStops, nextStop } from './stops.ts';

const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;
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

/** The rows of a window, as data that can be cloned. */
export interface Scanned {
  readonly bytes: Uint8Array;
  /** The start and end of every cell. */
  readonly bounds: Int32Array;
  /** Each row's first cell, its first byte and its line. */
  readonly rowStarts: Int32Array;
  readonly offsets: Int32Array;
  readonly positions: Float64Array;
  readonly badRows: readonly BadRow[];
  /** The text of the rows that can't be rebuilt from their cells, by line. */
  readonly originals: ReadonlyMap<number, string>;
  readonly strayQuotes: Pick<Sightings, 'count' | 'positions'>;
  readonly backslashedQuotes: Pick<Sightings, 'count' | 'positions'>;
  /** How many bytes the rows took. */
  readonly consumed: number;
}

/** The offset of the first line end or `wanted` byte. A line feed after the data guarantees one. */
function findStop(bytes: Buffer, stops: Int32Array, from: number, wanted: number): number {
  let at = nextStop(stops, from);
  while (bytes[at] !== wanted && bytes[at] !== LF && bytes[at] !== CR) at = nextStop(stops, at + 1);
  return at;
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
  readonly #delimiter: number;
  readonly #quote: number;
  readonly #skipsSpaces: boolean;
  #window: Window = { bytes: Buffer.alloc(0), length: 0, isLast: false };
  #bounds = new Int32Array(0);
  #boundCount = 0;
  #stops: Int32Array = new Int32Array(0);
  /** Whether the row being scanned has turned out to hold any of the four things below. */
  #isOdd = false;
  #innerLines = 0;
  #hasStrayQuote = false;
  #escapedCells: number[] = [];
  #backslashedCells: number[] = [];
  #expectedRows = 64;
  #strayQuotes = new Sightings();
  #backslashedQuotes = new Sightings();

  constructor({ delimiter, quote, skipInitialSpace }: ScannerDialect, line = 1) {
    this.#delimiter = delimiter ? delimiter.charCodeAt(0) : NONE;
    this.#quote = quote ? quote.charCodeAt(0) : NONE;
    this.#skipsSpaces = skipInitialSpace;
    this.line = line;
  }

  /** Gives the complete rows of a window. */
  scan(window: Window): Scanned {
    const { bytes, length } = window;
    bytes[length] = LF;
    this.#window = window;
    this.#stops = findStops(bytes, length, [this.#delimiter, this.#quote], this.#stops);
    this.#strayQuotes = new Sightings();
    this.#backslashedQuotes = new Sightings();
    this.#bounds = new Int32Array(Math.max(1024, Math.ceil(this.#boundCount * 0.55) * 2));
    this.#boundCount = 0;
    let rowStarts = new Int32Array(this.#expectedRows);
    let offsets = new Int32Array(this.#expectedRows);
    let positions = new Float64Array(this.#expectedRows);
    const badRows: BadRow[] = [];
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
        if (this.#backslashedCells.length > 0)
          originals.set(this.line, bytes.toString('utf8', at, next).replace(/\r?\n?$/, ''));
        this.#mendRow();
      }
      this.line++;
      at = next;
    }
    this.#expectedRows = Math.ceil(rows * 1.1) + 64;

    return {
      bytes,
      bounds: this.#bounds.subarray(0, this.#boundCount),
      rowStarts: rowStarts.subarray(0, rows + 1),
      offsets,
      positions: positions.subarray(0, rows),
      badRows,
      originals,
      strayQuotes: this.#strayQuotes,
      backslashedQuotes: this.#backslashedQuotes,
      consumed: Math.min(at, length),
    };
  }

  #scanRow(from: number): number {
    const { bytes } = this.#window;
    const firstBound = this.#boundCount;
    if (this.#isOdd) this.#forgetRow();
    for (let at = from; ; ) {
      if (this.#boundCount === this.#bounds.length) {
        if (this.#boundCount - firstBound > MOST_BOUNDS) throw tooManyFields({ line: this.line });
        this.#bounds = grown(this.#bounds);
      }
      if (this.#skipsSpaces) while (bytes[at] === SPACE) at++;
      let end = bytes[at] === this.#quote ? this.#scanQuoted(at, this.#boundCount) : STRAY_QUOTE;
      if (end === STRAY_QUOTE) end = this.#scanBareCells(at);
      else if (end < 0) return end;
      else this.#boundCount += 2;
      if (bytes[end] === LF || bytes[end] === CR) return this.#afterLineEnd(end);
      at = end + 1;
    }
  }

  /**
   * Records an unquoted cell and those that follow it, and gives the offset of the delimiter or line end after the last.
   * The loop calls nothing, so that all it needs stays in registers.
   */
  #scanBareCells(from: number): number {
    const { bytes } = this.#window;
    const bounds = this.#bounds;
    const allStops = this.#stops;
    const delimiter = this.#delimiter;
    const quote = this.#quote;
    const room = this.#skipsSpaces ? 0 : bounds.length;
    let count = this.#boundCount;
    let at = from;
    let block = at >> 5;
    let stops = allStops[block] & (-1 << at);
    for (;;) {
      while (stops === 0) stops = allStops[++block];
      const lowest = stops & -stops;
      const end = (block << 5) + 31 - Math.clz32(lowest);
      const stop = bytes[end];
      stops ^= lowest;
      if (stop !== delimiter && stop !== LF && stop !== CR) continue;
      // All ones, which is the bound of a null, if the cell is empty. A branch would be guessed wrong.
      const ifEmpty = (end - at - 1) >> 31;
      bounds[count] = at | ifEmpty;
      bounds[count + 1] = end | ifEmpty;
      count += 2;
      at = end + 1;
      if (stop !== delimiter || count >= room || bytes[at] === quote) {
        this.#boundCount = count;
        return end;
      }
    }
  }

  /** Records the quoted cell that opens at `open`, and gives the offset of the delimiter or line end after it. */
  #scanQuoted(open: number, bound: number): number {
    const { bytes, length, isLast } = this.#window;
    const quote = this.#quote;
    let lines = 0;
    let isEscaped = false;
    let close = open + 1;
    for (; ; close++) {
      close = findStop(bytes, this.#stops, close, quote);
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
      bounds[bound + 1] = unescapeCell(this.#window.bytes, this.#stops, bounds[bound], bounds[bound + 1]);
    }
    for (const bound of this.#backslashedCells) {
      bounds[bound + 1] = dropBackslashes(this.#window.bytes, bounds[bound], bounds[bound + 1], this.#quote);
    }
    if (this.#backslashedCells.length > 0) this.#backslashedQuotes.add(this.line);
    if (this.#hasStrayQuote) this.#strayQuotes.add(this.line);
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
      end = findStop(this.#window.bytes, this.#stops, next, LF);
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
