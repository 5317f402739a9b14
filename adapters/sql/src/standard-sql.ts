// SQL that several dialects spell alike.
import {
  comparableTime,
  isNumeric,
  isTemporal,
  parseNumeral,
  type Since,
  scanTimeText,
  textOf,
  withoutExponent,
} from '@decant/core';
import type { Dialect, SqlColumn } from './contracts.ts';

export function doubleQuoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export const standardStatements: Pick<Dialect, 'update' | 'deleteFrom'> = {
  update(table, staged, condition, values) {
    const assignments = values.map(([column, value]) => `${column} = ${value}`).join(', ');
    return `UPDATE ${table} AS t SET ${assignments} FROM ${staged} s WHERE ${condition}`;
  },
  deleteFrom: (table) => `DELETE FROM ${table} AS t`,
};

/** A cursor as a bare number or as ISO text, either safe to put in SQL. Nothing if it doesn't suit the column. */
export function cursorText({ field }: SqlColumn, { value }: Since): string | undefined {
  const text = textOf(value);
  if (isNumeric(field.type)) return parseNumeral(text) && withoutExponent(text);
  return isTemporal(field.type) && field.type !== 'time' && scanTimeText(text) >= 0 ? text : undefined;
}

/** An ISO date or time as a datetime, rounded down. One with no zone is taken to be in UTC already. */
export function wholeSecondInUtc(iso: string): string {
  return comparableTime(iso.length === 10 ? `${iso}T00:00:00` : iso, 'timestamp').slice(0, 19);
}

export function primaryKeyClause(dialect: Dialect, key: readonly SqlColumn[]): string {
  return `PRIMARY KEY (${key.map(({ name }) => dialect.quote(name)).join(', ')})`;
}

export function createTable(
  dialect: Dialect,
  name: string,
  columns: readonly string[],
  key: readonly SqlColumn[],
): string {
  const items = key.length > 0 ? [...columns, primaryKeyClause(dialect, key)] : columns;
  return `CREATE TABLE ${name} (\n  ${items.join(',\n  ')}\n)`;
}

/** Gathers a catalog's rows by one of their values, keeping their order. */
export function groupBy<T>(rows: readonly T[], keyOf: (row: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const row of rows) {
    const group = groups.get(keyOf(row)) ?? [];
    groups.set(keyOf(row), group);
    group.push(row);
  }
  return [...groups.values()];
}

/** A query without the semicolon that people end one with, so that it can be part of another. */
export function bareQuery(sql: string): string {
  return sql.trimEnd().replace(/;+$/, '');
}
