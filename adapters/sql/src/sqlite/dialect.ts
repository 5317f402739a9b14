import { isNumeric, isTemporal } from '@decant/core';
import { sqliteBinding } from '../binding.ts';
import { noteOf } from '../columns/column.ts';
import { noteText } from '../columns/note.ts';
import type { Dialect, SqlColumn } from '../contracts.ts';
import type { Layout } from '../load/layout.ts';
import { createTable, cursorText, doubleQuoted, standardStatements } from '../standard-sql.ts';
import { affinityOf, nativeType, typesFor } from './types.ts';
import { misfits } from './values.ts';

/** In days. It covers what `julianday` loses, which keeps only milliseconds. */
const JULIAN_SLACK = 0.0001;
const CLOCK = '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]*';

function conformity({ name, type, field, timeStyle }: SqlColumn): string | undefined {
  const column = doubleQuoted(name);
  const isOf = (kind: string): string => `typeof(${column}) = '${kind}'`;
  if (field.type === 'json') return nativeType(type).type === undefined ? undefined : `json_valid(${column})`;
  if (affinityOf(type) === 'TEXT') return isOf('text');
  const isDateTime = `date(substr(${column}, 1, 10)) = substr(${column}, 1, 10) AND ${column} GLOB '??????????[T ]${CLOCK}'`;
  const hasZone = `(${column} GLOB '*Z' OR ${column} GLOB '*[+-][0-9][0-9]:[0-9][0-9]')`;
  // The usual spelling is passed in a third of the time. A plus spares a comparison the column's affinity.
  const plain = `datetime(${column})`;
  const isSpelt = (zone: string): string =>
    `${timeStyle?.isSpaced ? plain : `replace(${plain}, ' ', 'T')`}${zone} = +${column}`;
  return {
    string: isOf('text'),
    integer: isOf('integer'),
    // Text and blobs sort after every number.
    decimal: `+${column} <= 9e999`,
    float: isOf('real'),
    boolean: `${column} IN (0, 1)`,
    binary: isOf('blob'),
    date: `date(${column}) = +${column}`,
    time: `${isOf('text')} AND ${column} GLOB '${CLOCK}' AND NOT ${hasZone}`,
    datetime: `${isSpelt('')} OR ${isDateTime} AND NOT ${hasZone}`,
    timestamp: `${isSpelt(" || 'Z'")} OR ${isDateTime} AND ${hasZone}`,
  }[field.type];
}

/** A column's type and note, as they follow its name. */
export function typeAndNote(column: SqlColumn): string {
  return [column.type, noteText(noteOf(sqliteDialect, column))]
    .filter(Boolean)
    .map((part) => ` ${part}`)
    .join('');
}

export function tableDefinition(name: string, columns: readonly SqlColumn[], key: readonly SqlColumn[]): string {
  const items = columns.map(
    (column) =>
      `${doubleQuoted(column.name)}${typeAndNote(column)}${column.field.nullable === false ? ' NOT NULL' : ''}`,
  );
  return createTable(sqliteDialect, name, items, key);
}

function definitionOf({ table, sql, columns, key, added }: Layout): string[] {
  if (!table) return [tableDefinition(sql, columns, key)];
  return added.map((column) => `ALTER TABLE ${sql} ADD COLUMN ${doubleQuoted(column.name)}${typeAndNote(column)}`);
}

export const sqliteDialect: Dialect = {
  name: 'SQLite',
  binding: sqliteBinding,
  quote: doubleQuoted,
  columnName: (wanted, suffix) => wanted.toWellFormed().replaceAll('\0', '_') + suffix,
  foldName: (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  nativeType,
  typesFor,
  misfits,
  conformity,
  notBefore(column, since) {
    const [name, cursor] = [doubleQuoted(column.name), cursorText(column, since)];
    if (cursor === undefined) return undefined;
    // Text sorts after every number, so a value that doesn't conform is read, and judged by the core.
    if (isNumeric(column.field.type)) return `${name} >= ${cursor}`;
    // A day more, for a date that is compared with a time on it.
    return `typeof(${name}) <> 'text' OR coalesce(julianday(${name}) >= julianday('${cursor}') - 1, 1)`;
  },
  nearMaximum({ name, field }, table) {
    if (!isTemporal(field.type)) return undefined;
    // As text, times in different zones or spellings would sort wrongly.
    const day = `julianday(${doubleQuoted(name)})`;
    return `typeof(${doubleQuoted(name)}) = 'text' AND ${day} >= (SELECT MAX(${day}) FROM ${table}) - ${JULIAN_SLACK}`;
  },
  ...standardStatements,
  definitionOf,
};
