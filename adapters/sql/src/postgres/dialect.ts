import { isNumeric } from '@decant/core';
import { postgresBinding } from '../binding.ts';
import { isHeldAsText, noteOf } from '../columns/column.ts';
import { commentText } from '../columns/note.ts';
import type { Dialect, SqlColumn } from '../contracts.ts';
import type { Layout } from '../load/layout.ts';
import {
  createTable,
  cursorText,
  doubleQuoted,
  singleQuoted,
  standardStatements,
  wholeSecondInUtc,
} from '../standard-sql.ts';
import { misfits, rowsWithNul } from './misfits.ts';
import { MOST_NAME_BYTES } from './table-name.ts';
import { isArray, nativeType, typesFor } from './types.ts';

const SYSTEM_COLUMNS = ['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid'];

/** A string that means the same whatever `standard_conforming_strings` says. */
export function literal(text: string): string {
  return text.includes('\\') ? `E${singleQuoted(text.replaceAll('\\', '\\\\'))}` : singleQuoted(text);
}

function columnName(wanted: string, suffix: string): string {
  const characters = [...(wanted.toWellFormed().replaceAll('\0', '_') || 'field')].slice(0, MOST_NAME_BYTES);
  while (Buffer.byteLength(characters.join('') + suffix) > MOST_NAME_BYTES) characters.pop();
  const name = characters.join('') + suffix;
  return SYSTEM_COLUMNS.includes(name) ? `${name}_` : name;
}

/** The clause of ALTER TABLE that gives a column a wider type. */
export function retyping(from: SqlColumn, to: SqlColumn): string {
  const name = doubleQuoted(to.name);
  const clause = `ALTER COLUMN ${name} TYPE ${to.type}${to.collation ?? ''}`;
  // Cast directly, the real 0.1 would become 0.10000000149011612.
  if (from.type === 'real') return `${clause} USING ${name}::text::${to.type}`;
  if (!isHeldAsText(postgresDialect, to)) return clause;
  // JSON has times in ISO form.
  const isInstant = nativeType(from.type).type === 'timestamp';
  const value = isInstant ? `${name} AT TIME ZONE 'UTC'` : from.type === 'date' ? `${name}::timestamp` : name;
  return `${clause} USING (to_json(${value}) #>> '{}')${isInstant ? " || 'Z'" : ''}`;
}

export function columnDefinition({ name, type, field }: SqlColumn): string {
  return `${doubleQuoted(name)} ${type}${field.nullable === false ? ' NOT NULL' : ''}`;
}

/** For a table in which rows only wait. As money, text would be read by the rules of a locale. */
export function waitingColumns(columns: readonly SqlColumn[]): string {
  return columns
    .map(({ name, type, collation = '' }) => `${doubleQuoted(name)} ${type === 'money' ? 'numeric' : type}${collation}`)
    .join(', ');
}

export function commentStatements({ sql, added, widened }: Layout): string[] {
  return [...added, ...widened].flatMap((column) => {
    const comment = commentText(noteOf(postgresDialect, column));
    const start = `COMMENT ON COLUMN ${sql}.${doubleQuoted(column.name)} IS`;
    return comment || column.existing ? [`${start} ${literal(comment)}`] : [];
  });
}

function definitionOf(layout: Layout): string[] {
  const { table, sql, key, added, widened } = layout;
  if (!table) {
    return [createTable(postgresDialect, sql, added.map(columnDefinition), key), ...commentStatements(layout)];
  }
  const changes = [
    ...added.map((column) => `ADD COLUMN ${columnDefinition(column)}`),
    ...widened.map((column) => retyping(column.existing, column)),
  ];
  return changes.length > 0 ? [`ALTER TABLE ${sql} ${changes.join(', ')}`, ...commentStatements(layout)] : [];
}

export const postgresDialect: Dialect = {
  name: 'PostgreSQL',
  binding: postgresBinding,
  quote: doubleQuoted,
  columnName,
  foldName: (name) => name,
  nativeType,
  typesFor,
  misfits,
  impossible: { problem: "has a NUL character, which PostgreSQL's text can't hold", rowsOf: rowsWithNul },
  selection({ name, type }) {
    const column = doubleQuoted(name);
    if (isArray(type)) return `to_json(${column})`;
    if (type === 'money') return `${column}::numeric`;
    // The session keeps the server's zone, which views and queries may rely on.
    return nativeType(type).type === 'timestamp' ? `${column} AT TIME ZONE 'UTC'` : column;
  },
  notBefore(column, since) {
    const cursor = cursorText(column, since);
    if (cursor === undefined || column.type === 'money' || column.type === 'real') return undefined;
    if (isNumeric(column.field.type)) return `${doubleQuoted(column.name)} >= ${cursor}`;
    // A type with no zone ignores the Z, and a date ignores the time.
    return `${doubleQuoted(column.name)} >= '${wholeSecondInUtc(cursor)}Z'`;
  },
  ...standardStatements,
  insertOption: 'OVERRIDING SYSTEM VALUE ',
  definitionOf,
};
