// COPY's text format: https://www.postgresql.org/docs/current/sql-copy.html
import { bytesBelow, bytesEqual, firstFlagged, NULL_BOUND, repeatByte, TextBuffer, TextColumn } from '@decant/core';

const LF = 0x0a;
const BACKSLASH = 0x5c;
const UPPER_N = 0x4e;
const BACKSLASHES = repeatByte(BACKSLASH);
const ABOVE_LF = repeatByte(LF + 1);
const TAB = 0x09;
const UNESCAPES = Uint8Array.from({ length: 256 }, (_, byte) => byte);
for (const [letter, raw] of ['b\b', 'f\f', 'n\n', 'r\r', 't\t', 'v\v'])
  UNESCAPES[letter.charCodeAt(0)] = raw.charCodeAt(0);

/** Spare bytes that must follow the rows, for loading whole words. */
export const PADDING = 4;

/** Splits whole rows into cells, which it unescapes in place. The byte after each cell is free to be overwritten. */
export function decodeRows(bytes: Buffer, width: number, rows: number): TextColumn[] {
  const text = new TextBuffer(bytes);
  const { view } = text;
  const bounds = new Int32Array(rows * width * 2);
  let at = 0;
  for (let cell = 0; cell < bounds.length; cell += 2) {
    const start = at;
    let flags = 0;
    for (; ; at += 4) {
      const word = view.getInt32(at, true);
      flags = bytesBelow(word, ABOVE_LF) | bytesEqual(word, BACKSLASHES);
      if (flags !== 0) break;
    }
    at += firstFlagged(flags);
    let end = at;
    const isNull = bytes[at] === BACKSLASH && bytes[at + 1] === UPPER_N;
    for (let byte = bytes[at]; byte !== TAB && byte !== LF; byte = bytes[++at]) {
      bytes[end++] = byte === BACKSLASH ? UNESCAPES[bytes[++at]] : byte;
    }
    at++;
    bounds[cell] = isNull ? NULL_BOUND : start;
    bounds[cell + 1] = isNull ? NULL_BOUND : end;
  }
  return Array.from(
    { length: width },
    (_, index) => new TextColumn(text, { bounds, first: index * 2, step: width * 2, length: rows }, 'string'),
  );
}
