import { columnNoteIn } from '@decant/core';
import { describedColumn, keyPart } from '../columns/column.ts';
import type { Reference, TableColumn, TableShape } from '../contracts.ts';
import { doubleQuoted, groupBy } from '../standard-sql.ts';
import { parseCreateTable } from './definition.ts';
import { sqliteDialect } from './dialect.ts';
import type { Handle } from './file.ts';
import { asItIsUsed } from './time-style.ts';

interface SchemaRow {
  readonly name: string;
  readonly type: string;
  readonly sql: string;
}

interface ColumnRow {
  readonly name: string;
  readonly type: string;
  readonly notnull: number;
  readonly dflt_value: string | null;
  readonly pk: number;
  /** 1 for a virtual table's hidden column; 2 and 3 for generated ones. */
  readonly hidden: number;
}

interface KeyRow {
  readonly child: string;
  readonly parent: string;
  readonly id: number;
  readonly from: string;
  readonly to: string | null;
}

const FOREIGN_KEYS = `
  SELECT child.name AS child, parent.name AS parent, k.id, k."from", k."to"
  FROM main.sqlite_schema child, pragma_foreign_key_list(child.name, 'main') k
  JOIN main.sqlite_schema parent ON parent.name = k."table" COLLATE NOCASE AND parent.type = 'table'
  WHERE child.type = 'table' ORDER BY child.name, k.id, k.seq`;

export function schemaEntry(handle: Handle, name: string): SchemaRow | undefined {
  const sql = `SELECT name, type, sql FROM main.sqlite_schema WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE`;
  return handle.prepare<[string], SchemaRow>(sql).get(name);
}

export function tablesIn(handle: Handle): Map<string, string[]> {
  // Shadow tables are the insides of a virtual one.
  const sql = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')
    AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name`;
  const tables = new Map(
    handle
      .prepare<[], string>(sql)
      .pluck()
      .all()
      .map((name): [string, string[]] => [name, []]),
  );
  for (const { child, parent } of handle.prepare<[], KeyRow>(FOREIGN_KEYS).all()) tables.get(child)?.push(parent);
  return tables;
}

function referencesTo(handle: Handle, table: string, names: readonly string[], key: readonly string[]): Reference[] {
  const { foldName } = sqliteDialect;
  const rows = handle
    .prepare<[], KeyRow>(FOREIGN_KEYS)
    .all()
    .filter(({ parent }) => parent === table);
  return groupBy(rows, ({ id, child }) => `${id} ${child}`).map((parts) => ({
    dataset: parts[0].child,
    table: doubleQuoted(parts[0].child),
    columns: parts.map(({ from }) => from),
    parentColumns: parts.map(({ to }, index) =>
      to === null ? (key[index] ?? 'rowid') : (names.find((name) => foldName(name) === foldName(to)) ?? to),
    ),
  }));
}

export function describeTable(handle: Handle, dataset: string): TableShape | undefined {
  const entry = schemaEntry(handle, dataset);
  if (!entry) return undefined;
  const rows = handle.prepare<[string], ColumnRow>(`SELECT * FROM pragma_table_xinfo(?, 'main')`).all(entry.name);
  const definitions = /^CREATE TABLE/i.test(entry.sql) ? parseCreateTable(entry.sql).columns : [];
  const key = rows
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map(({ name }) => name);
  const columns = rows.flatMap(({ name, type, notnull, dflt_value, pk, hidden }, index): TableColumn[] => {
    if (hidden === 1) return [];
    const isSerial = pk > 0 && key.length === 1 && type.toUpperCase() === 'INTEGER';
    const note = columnNoteIn(definitions[index]?.comments ?? '');
    const nullable = !notnull && !isSerial;
    const column = describedColumn(sqliteDialect, { name, type, note, nullable, primaryKey: keyPart(key, name) });
    return [
      {
        ...asItIsUsed(handle, entry.name, column),
        collation: definitions[index]?.collation,
        fallback: isSerial ? 'NULL' : dflt_value === null ? undefined : `(${dflt_value})`,
        isGenerated: hidden > 1,
        isSerial,
      },
    ];
  });
  return {
    sql: doubleQuoted(entry.name),
    columns,
    references: referencesTo(
      handle,
      entry.name,
      rows.map(({ name }) => name),
      key,
    ),
    kind: entry.type.toUpperCase(),
  };
}
