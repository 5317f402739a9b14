import { NULL_BOUND, type TextColumn } from '@decant/core';
import { nextStop } from './stops.ts';

const LF = 0x0a;
const CR = 0x0d;
const BACKSLASH = 0x5c;
/** Below this, a loop is faster than a call to copy. */
const SHORT_RUN = 32;

/** Turns each doubled quote into one, in place, and gives the cell's new end. */
export function unescapeCell(bytes: Uint8Array, stops: Int32Array, start: number, end: number): number {
  const quote = bytes[end];
  let to = start;
  for (let from = start, at = start - 1; from < end; from = ++at + 1) {
    do at = nextStop(stops, at + 1);
    while (bytes[at] !== quote);
    // Up to and including the first of a pair; the closing quote is not part of the cell.
    const after = Math.min(at + 1, end);
    if (after - from > SHORT_RUN) bytes.copyWithin(to, from, after);
    else for (let each = from; each < after; each++) bytes[each - from + to] = bytes[each];
    to += after - from;
  }
  return to;
}

/** A row as the file has it, with the quotes that `unescapeCell` removed put back. */
export function rowTextOf(
  { text, bounds }: TextColumn,
  firstCell: number,
  endCell: number,
  offset: number,
  quote: number,
): string {
  const { bytes } = text;
  const mark = String.fromCharCode(quote);
  let row = '';
  let at = offset;
  for (let cell = firstCell; cell < endCell; cell++) {
    const [start, end] = [bounds[cell * 2], bounds[cell * 2 + 1]];
    if (start === NULL_BOUND) continue;
    const isQuoted = start > offset && bytes[start - 1] === quote;
    const written = isQuoted ? text.decode(start, end).replaceAll(mark, mark + mark) : text.decode(start, end);
    row += text.decode(at, start) + written;
    at = start + Buffer.byteLength(written);
  }
  let end = at;
  while (bytes[end] !== LF && bytes[end] !== CR) end++;
  return row + text.decode(at, end);
}

/** The first quote after `open` that no backslash escapes, or else the end of the line. */
export function closeOfBackslashed(bytes: Buffer, open: number): number {
  const quote = bytes[open];
  let at = open + 1;
  while (bytes[at] !== quote && bytes[at] !== LF && bytes[at] !== CR) at += isEscapeAt(bytes, at, quote) ? 2 : 1;
  return at;
}

/** Unescapes, in place, a cell whose quotes have backslashes before them. Gives its new end. */
export function dropBackslashes(bytes: Buffer, start: number, end: number, quote: number): number {
  let to = start;
  for (let at = start; at < end; at++) bytes[to++] = bytes[isEscapeAt(bytes, at, quote) ? ++at : at];
  return to;
}

function isEscapeAt(bytes: Buffer, at: number, quote: number): boolean {
  return bytes[at] === BACKSLASH && (bytes[at + 1] === quote || bytes[at + 1] === BACKSLASH);
}
