// Gives types to the cells that a database has written as text.
import { isUtf8 } from 'node:buffer';
import {
  type Column,
  DataError,
  NULL_BOUND,
  parseJson,
  quote,
  scanTime,
  TextBuffer,
  TextColumn,
  type Value,
  ValueColumn,
} from '@decant/core';

/** Spare bytes that must follow a buffer's last cell, for loading whole words. */
export const PADDING = '    ';

const SPACE = 0x20;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;
const DATE_LENGTH = 10;
const BOOLEANS = new TextBuffer(Buffer.from(`truefalse${PADDING}`));

/** The columns of a buffer whose bounds go row after row. */
export function textColumnsOf(bytes: Buffer, bounds: Int32Array, width: number): TextColumn[] {
  const text = new TextBuffer(bytes);
  const length = bounds.length / width / 2;
  return Array.from(
    { length: width },
    (_, index) => new TextColumn(text, { bounds, first: index * 2, step: width * 2, length }, 'string'),
  );
}

/** A cell is true if it starts with `truth`. */
export function booleansOf({ text, bounds, first, step, length }: TextColumn, truth: string): TextColumn {
  const trueByte = truth.charCodeAt(0);
  const words = new Int32Array(length * 2).fill(NULL_BOUND);
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] === NULL_BOUND) continue;
    const isTrue = text.bytes[bounds[at]] === trueByte;
    words[row * 2] = isTrue ? 0 : 4;
    words[row * 2 + 1] = isTrue ? 4 : 9;
  }
  return new TextColumn(BOOLEANS, { bounds: words, first: 0, step: 2, length }, 'boolean');
}

/**
 * Makes times ISO in place, and says whether all are. Infinity, 24:00 and years before 1 or after 9999 are not.
 * `addsZone` puts a Z in the byte after each.
 */
export function makeIso({ text: { bytes }, bounds, first, step, length }: TextColumn, addsZone = false): boolean {
  let areAll = true;
  for (let row = 0, at = first; row < length; row++, at += step) {
    const start = bounds[at];
    if (start === NULL_BOUND) continue;
    if (scanTime(bytes, start, bounds[at + 1]) < 0) areAll = false;
    else if (bytes[start + DATE_LENGTH] === SPACE && bounds[at + 1] > start + DATE_LENGTH) {
      bytes[start + DATE_LENGTH] = UPPER_T;
      if (addsZone) bytes[bounds[at + 1]++] = UPPER_Z;
    }
  }
  return areAll;
}

/** Unlike `as`, it keeps no original, for the text is no source's own spelling. */
export function retyped(cells: TextColumn, type: TextColumn['type']): TextColumn {
  return new TextColumn(cells.text, cells, type);
}

/** A column that is only noted as JSON takes any text from other programs. `firstRow` is the first cell's row. */
export function jsonValuesOf(cells: TextColumn, field: string, firstRow: number): Column {
  const parsed = (text: string, row: number): Value => {
    try {
      return parseJson(text);
    } catch {
      throw new DataError('BAD_VALUE', `${quote(text)} is not JSON.`, { row: firstRow + row, field, value: text });
    }
  };
  return new ValueColumn(cells.values().map((text, row) => (text === null ? null : parsed(text as string, row))));
}

export function notUtf8(row: number, field: string): DataError {
  const hint = 'To copy its bytes, use a --query that casts it to a binary type.';
  return new DataError('BAD_ENCODING', 'The text is not UTF-8.', { row, field, hint });
}

/** `firstRow` is the number of the first cell's row. */
export function checkIsUtf8({ text, bounds, first, step, length }: TextColumn, field: string, firstRow: number): void {
  if (isUtf8(text.bytes)) return;
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (!isUtf8(text.bytes.subarray(bounds[at], bounds[at + 1]))) throw notUtf8(firstRow + row, field);
  }
}
