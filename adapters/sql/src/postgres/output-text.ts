// From the text that PostgreSQL writes for each type to Decant's plain form.
import {
  type Column,
  isTemporal,
  packText,
  parseJson,
  stringifyJson,
  type TextColumn,
  ValueColumn,
} from '@decant/core';
import { isHeldAsText } from '../columns/column.ts';
import { booleansOf, makeIso, retyped } from '../columns/text-cells.ts';
import type { SqlColumn } from '../contracts.ts';
import { postgresDialect } from './dialect.ts';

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
  if (type === 'boolean') return booleansOf(cells, 't');
  if (type === 'binary') {
    const texts = cells.values() as (string | null)[];
    return new ValueColumn(
      texts.map((hex) => (hex === null ? null : new Uint8Array(Buffer.from(hex.slice(2), 'hex')))),
    );
  }
  // A numeric column that was made for long integers may have been given a fraction since.
  if (type === 'integer' && column.type.startsWith('numeric')) return cells;
  return retyped(cells, type);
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
