// COPY's text format: https://www.postgresql.org/docs/current/sql-copy.html
import { type ByteWriter, type Column, NULL_BOUND, TextColumn, textOf, type Value } from '@decant/core';
import { packedPlainly, packedWith } from '../columns/cells.ts';
import { isHeldAsText } from '../columns/column.ts';
import { escapesOf, writeEscaped } from '../columns/escapes.ts';
import type { SqlColumn } from '../contracts.ts';
import { postgresDialect } from './dialect.ts';
import { isArray } from './types.ts';

const TAB = 0x09;
const LF = 0x0a;
const BACKSLASH = 0x5c;
const UPPER_N = 0x4e;
const ESCAPES = escapesOf(['\tt', '\nn', '\rr', '\\\\']);

function arrayItem(value: Value): string {
  if (Array.isArray(value)) return `{${value.map(arrayItem).join(',')}}`;
  return value === null ? 'NULL' : `"${textOf(value).replace(/["\\]/g, '\\$&')}"`;
}

/** The cells as text that PostgreSQL reads as their column's type. It takes the plain form of most types. */
export function inputText(column: SqlColumn, cells: Column): TextColumn {
  const { type, field } = column;
  if (isArray(type)) return packedWith(cells, (value) => (typeof value === 'string' ? value : arrayItem(value)));
  if (type === 'bytea') return packedWith(cells, (bytes) => `\\x${Buffer.from(bytes as Uint8Array).toString('hex')}`);
  if (cells instanceof TextColumn && !isHeldAsText(postgresDialect, column)) return cells;
  return packedPlainly(cells, field);
}

function writeCell(writer: ByteWriter, column: TextColumn, row: number): void {
  const at = column.first + row * column.step;
  const start = column.bounds[at];
  const end = column.bounds[at + 1];
  writer.reserve((end - start) * 2 + 3);
  if (start === end && (start === NULL_BOUND || !column.holdsStrings)) {
    writer.bytes[writer.length++] = BACKSLASH;
    writer.bytes[writer.length++] = UPPER_N;
  } else writeEscaped(writer, column.text, start, end, ESCAPES);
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
