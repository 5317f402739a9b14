// From the text that PostgreSQL writes for each type to Decant's plain form.
import {
  type Column,
  isTemporal,
  NULL_BOUND,
  packText,
  parseJson,
  scanTime,
  stringifyJson,
  TextBuffer,
  TextColumn,
  ValueColumn,
} from '@decant/core';
import { isHeldAsText } from '../columns/column.ts';
import type { SqlColumn } from '../contracts.ts';
import { postgresDialect } from './dialect.ts';

const LOWER_T = 0x74;
const UPPER_T = 0x54;
const UPPER_Z = 0x5a;
const BOOLEANS = new TextBuffer(Buffer.from('truefalse    '));

function booleans({ text, bounds, first, step, length }: TextColumn): TextColumn {
  const words = new Int32Array(length * 2).fill(NULL_BOUND);
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] === NULL_BOUND) continue;
    const isTrue = text.bytes[bounds[at]] === LOWER_T;
    words[row * 2] = isTrue ? 0 : 4;
    words[row * 2 + 1] = isTrue ? 4 : 9;
  }
  return new TextColumn(BOOLEANS, { bounds: words, first: 0, step: 2, length }, 'boolean');
}

/** Makes times ISO in place, and says whether all are. Infinity, 24:00 and years BC or after 9999 are not. */
function makeIso({ text: { bytes }, bounds, first, step, length }: TextColumn, isInstant: boolean): boolean {
  let areAll = true;
  for (let row = 0, at = first; row < length; row++, at += step) {
    const start = bounds[at];
    if (start === NULL_BOUND) continue;
    if (scanTime(bytes, start, bounds[at + 1]) < 0) areAll = false;
    else if (bytes[start + 10] === 0x20 && bounds[at + 1] > start + 10) {
      bytes[start + 10] = UPPER_T;
      if (isInstant) bytes[bounds[at + 1]++] = UPPER_Z;
    }
  }
  return areAll;
}

/** The json type keeps line breaks as they were written. */
function oneLineJson(cells: TextColumn): TextColumn {
  const texts = cells.values() as (string | null)[];
  return packText(
    texts.map((text) => (text && /[\r\n]|^\s|\s$/.test(text) ? stringifyJson(parseJson(text)) : text)),
    'json',
  );
}

function typedCells(column: SqlColumn, cells: TextColumn): Column {
  const { type } = column.field;
  if (type === 'json') return oneLineJson(cells);
  if (type === 'boolean') return booleans(cells);
  if (type === 'binary') {
    const texts = cells.values() as (string | null)[];
    return new ValueColumn(
      texts.map((hex) => (hex === null ? null : new Uint8Array(Buffer.from(hex.slice(2), 'hex')))),
    );
  }
  // A numeric column that was made for long integers may have been given a fraction since.
  if (type === 'integer' && column.type.startsWith('numeric')) return cells;
  return new TextColumn(cells.text, cells, type);
}

/** `cells` are changed in place, and each must have a free byte after it. */
export function typedColumns(columns: readonly SqlColumn[], cells: readonly TextColumn[]): Column[] {
  // All the changes come first, because the buffer remembers how it decoded.
  const staysText = columns.map((column, index) => {
    const { type } = column.field;
    if (type === 'string' || isHeldAsText(postgresDialect, column)) return type !== 'json';
    return isTemporal(type) && !makeIso(cells[index], type === 'timestamp');
  });
  // The core converts text, and names the row of any that is not of the field's type.
  return columns.map((column, index) => (staysText[index] ? cells[index] : typedCells(column, cells[index])));
}
