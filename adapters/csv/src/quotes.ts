import { NULL_BOUND, type TextColumn } from '@decant/core';

const LF = 0x0a;
const CR = 0x0d;

/** Turns each doubled quote into one, in place, and gives the cell's new end. */
export function unescapeCell(bytes: Uint8Array, start: number, end: number, quote: number): number {
  let to = start;
  for (let from = start; from < end; from++) {
    bytes[to++] = bytes[from];
    if (bytes[from] === quote) from++;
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
