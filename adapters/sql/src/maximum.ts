import { compareValues, isNumeric, isTemporal, pairFields, parsePlain, type Since } from '@decant/core';
import { isHeldAsText } from './columns/column.ts';
import type { Dialect, Session, SqlColumn, TableShape } from './contracts.ts';
import { selectionOf } from './read-table.ts';

/** What follows WHERE to find the rows that may have the greatest value. */
function candidates(dialect: Dialect, column: SqlColumn, table: string): string {
  const name = dialect.quote(column.name);
  // Any value will do where the core is going to refuse the type as a cursor.
  if (!isNumeric(column.field.type) && !isTemporal(column.field.type)) return `${name} IS NOT NULL LIMIT 1`;
  if (isHeldAsText(dialect, column)) return `${name} IS NOT NULL`;
  return dialect.nearMaximum?.(column, table) ?? `${name} = (SELECT MAX(${name}) FROM ${table}) LIMIT 1`;
}

/** The greatest value of a field. The database narrows the rows down, and the exact comparison is made here. */
export async function maximumOf(
  dialect: Dialect,
  session: Session,
  shape: TableShape,
  name: string,
): Promise<Since | undefined> {
  const fields = shape.columns.map(({ field }) => field);
  const matched = pairFields([{ name, type: 'string' }], fields).indexOf(0);
  // A field that --evolve is about to add has no values yet.
  if (matched < 0) return undefined;
  const column = shape.columns[matched];
  const { type } = column.field;
  const sql = `SELECT ${selectionOf(dialect, [column])} FROM ${shape.sql} WHERE ${candidates(dialect, column, shape.sql)}`;
  let greatest: Since['value'] | undefined;
  for await (const [cells] of session.select(sql, [column])) {
    for (const cell of cells.values()) {
      const value = typeof cell === 'string' && isNumeric(type) ? parsePlain(cell, type) : cell;
      if (value !== null && (greatest === undefined || compareValues(value, greatest, type) > 0)) greatest = value;
    }
  }
  return greatest === undefined ? undefined : { field: name, type, value: greatest };
}
