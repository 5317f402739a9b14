// COPY's text format: https://www.postgresql.org/docs/current/sql-copy.html
import {
  type ByteWriter,
  bytesBelow,
  bytesEqual,
  type Column,
  firstBytesOf,
  NULL_BOUND,
  packText,
  repeatByte,
  TextColumn,
  textOf,
  type Value,
} from '@decant/core';
import { plainTexts } from '../columns/cells.ts';
import { isHeldAsText } from '../columns/column.ts';
import type { SqlColumn } from '../contracts.ts';
import { postgresDialect } from './dialect.ts';
import { isArray } from './types.ts';

const TAB = 0x09;
const LF = 0x0a;
const BACKSLASH = 0x5c;
const UPPER_N = 0x4e;
const BACKSLASHES = repeatByte(BACKSLASH);
const ABOVE_CR = repeatByte(0x0e);
const ESCAPES = new Uint8Array(256);
for (const [raw, letter] of ['\tt', '\nn', '\rr', '\\\\']) ESCAPES[raw.charCodeAt(0)] = letter.charCodeAt(0);

function arrayItem(value: Value): string {
  if (Array.isArray(value)) return `{${value.map(arrayItem).join(',')}}`;
  return value === null ? 'NULL' : `"${textOf(value).replace(/["\\]/g, '\\$&')}"`;
}

function packed(cells: Column, spell: (value: NonNullable<Value>) => string): TextColumn {
  return packText(
    cells.values().map((value) => (value === null ? null : spell(value))),
    'string',
  );
}

/** The cells as text that PostgreSQL reads as their column's type. It takes the plain form of most types. */
export function inputText(column: SqlColumn, cells: Column): TextColumn {
  const { type, field } = column;
  if (isArray(type)) return packed(cells, (value) => (typeof value === 'string' ? value : arrayItem(value)));
  if (type === 'bytea') return packed(cells, (bytes) => `\\x${Buffer.from(bytes as Uint8Array).toString('hex')}`);
  if (cells instanceof TextColumn && !isHeldAsText(postgresDialect, column)) return cells;
  return packText(plainTexts(cells, field), 'string');
}

function writeEscaped(writer: ByteWriter, bytes: Buffer, start: number, end: number): void {
  const output = writer.bytes;
  let to = writer.length;
  for (let at = start; at < end; at++) {
    const letter = ESCAPES[bytes[at]];
    if (letter !== 0) output[to++] = BACKSLASH;
    output[to++] = letter || bytes[at];
  }
  writer.length = to;
}

function writeCell(writer: ByteWriter, column: TextColumn, row: number): void {
  const at = column.first + row * column.step;
  const start = column.bounds[at];
  const end = column.bounds[at + 1];
  writer.reserve((end - start) * 2 + 3);
  if (start === end && (start === NULL_BOUND || !column.holdsStrings)) {
    writer.bytes[writer.length++] = BACKSLASH;
    writer.bytes[writer.length++] = UPPER_N;
    return;
  }
  const { view, bytes } = column.text;
  const output = writer.view;
  const shift = writer.length - start;
  let special = 0;
  for (let from = start; from < end; from += 4) {
    const word = view.getInt32(from, true);
    const flags = bytesEqual(word, BACKSLASHES) | bytesBelow(word, ABOVE_CR);
    special |= end - from < 4 ? firstBytesOf(flags, end - from) : flags;
    output.setInt32(from + shift, word, true);
  }
  if (special === 0) writer.length += end - start;
  else writeEscaped(writer, bytes, start, end);
}

export function encodeText(columns: readonly TextColumn[], writer: ByteWriter): void {
  for (let row = 0; row < columns[0].length; row++) {
    for (let index = 0; index < columns.length; index++) {
      writeCell(writer, columns[index], row);
      writer.bytes[writer.length++] = TAB;
    }
    writer.bytes[writer.length - 1] = LF;
  }
}
