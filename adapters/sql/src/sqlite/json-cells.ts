// Reads the arrays that SQLite makes of a column's text, numbers and nulls.
import {
  ByteWriter,
  bytesEqual,
  DOUBLE_DIGITS,
  firstFlagged,
  NULL_BOUND,
  numberText,
  repeatByte,
  type TextColumn,
} from '@decant/core';
import { UNESCAPES } from '../columns/escapes.ts';
import { PADDING, textColumnsOf } from '../columns/text-cells.ts';

const QUOTE = 0x22;
const COMMA = 0x2c;
const POINT = 0x2e;
const ZERO = 0x30;
const BACKSLASH = 0x5c;
const CLOSING = 0x5d;
const UPPER_I = 0x49;
const LOWER_E = 0x65;
const LOWER_N = 0x6e;
const LOWER_U = 0x75;
const QUOTES = repeatByte(QUOTE);
const BACKSLASHES = repeatByte(BACKSLASH);

/** The items of an array of text, unescaped in place. `PADDING` follows the array. */
export function textItems(bytes: Buffer, count: number): TextColumn {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const bounds = new Int32Array(count * 2);
  for (let cell = 0, at = 1; cell < bounds.length; cell += 2) {
    if (bytes[at] === LOWER_N) {
      bounds[cell] = bounds[cell + 1] = NULL_BOUND;
      at += 'null,'.length;
      continue;
    }
    bounds[cell] = ++at;
    let flags = 0;
    for (; ; at += 4) {
      const word = view.getInt32(at, true);
      flags = bytesEqual(word, QUOTES) | bytesEqual(word, BACKSLASHES);
      if (flags !== 0) break;
    }
    at += firstFlagged(flags);
    let end = at;
    for (let byte = bytes[at]; byte !== QUOTE; byte = view.getUint8(++at)) {
      if (byte !== BACKSLASH) bytes[end++] = byte;
      else if (bytes[++at] !== LOWER_U) bytes[end++] = UNESCAPES[bytes[at]];
      else {
        // Only control characters are written as \u00XX.
        at += 4;
        bytes[end++] = Number.parseInt(bytes.toString('latin1', at - 1, at + 1), 16);
      }
    }
    bounds[cell + 1] = end;
    // What is left of the escaped text may start inside a character.
    if (end < at) bytes.fill(QUOTE, end, at);
    at += '",'.length;
  }
  return textColumnsOf(bytes, bounds, 1)[0];
}

/** Gives those cells the shortest text of their double, after the end of the bytes. */
function respelt(bytes: Buffer, bounds: Int32Array, cells: readonly number[]): Buffer {
  const array = bytes.toString('latin1');
  const writer = new ByteWriter(bytes.length * 2);
  writer.length = bytes.copy(writer.bytes);
  for (const cell of cells) {
    const text = numberText(Number(array.slice(bounds[cell], bounds[cell + 1]).replace('Inf', 'Infinity')));
    bounds[cell] = writer.length;
    writer.text(text);
    bounds[cell + 1] = writer.length;
  }
  writer.text(PADDING);
  return writer.written();
}

/**
 * The items of an array of numbers, spelt as JavaScript would. SQLite writes a double with 17 digits, or with fewer
 * where those read back the same.
 */
export function numberItems(bytes: Buffer, count: number): TextColumn {
  const bounds = new Int32Array(count * 2);
  const unusual: number[] = [];
  for (let cell = 0, at = 1; cell < bounds.length; cell += 2, at++) {
    const start = at;
    let point = -1;
    let hasExponent = false;
    for (let byte = bytes[at]; byte !== COMMA && byte !== CLOSING; byte = bytes[++at]) {
      if (byte === POINT) point = at;
      else if (byte === LOWER_E) hasExponent = true;
    }
    const isNull = bytes[start] === LOWER_N;
    const isWhole = point === at - 2 && bytes[at - 1] === ZERO;
    bounds[cell] = isNull ? NULL_BOUND : start;
    bounds[cell + 1] = isNull ? NULL_BOUND : isWhole ? point : at;
    const isInfinite = bytes[at - 'Inf'.length] === UPPER_I && at - start >= 'Inf'.length;
    if (isInfinite || (point >= 0 && (hasExponent || at - start > DOUBLE_DIGITS))) unusual.push(cell);
  }
  return textColumnsOf(unusual.length > 0 ? respelt(bytes, bounds, unusual) : bytes, bounds, 1)[0];
}
