// COPY's text format: https://www.postgresql.org/docs/current/sql-copy.html
import { bytesBelow, bytesEqual, firstFlagged, NULL_BOUND, repeatByte, type TextColumn } from '@decant/core';
import { UNESCAPES } from '../columns/escapes.ts';
import { textColumnsOf } from '../columns/text-cells.ts';

const LF = 0x0a;
const BACKSLASH = 0x5c;
const UPPER_N = 0x4e;
const BACKSLASHES = repeatByte(BACKSLASH);
const ABOVE_LF = repeatByte(LF + 1);
const TAB = 0x09;

/** Splits rows, which `PADDING` follows, into cells that it unescapes in place. The byte after each may be overwritten. */
export function decodeRows(bytes: Buffer, width: number, rows: number): TextColumn[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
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
  return textColumnsOf(bytes, bounds, width);
}
