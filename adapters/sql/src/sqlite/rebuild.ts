import { withoutColumnNote } from '@decant/core';
import type { Layout } from '../load/layout.ts';
import { doubleQuoted } from '../standard-sql.ts';
import { schemaEntry } from './catalog.ts';
import { hasKeywords, parseCreateTable } from './definition.ts';
import { typeAndNote } from './dialect.ts';
import { type Handle, runScript } from './file.ts';
import { conversions } from './staging.ts';

/**
 * Gives columns their wider types. SQLite can't alter one, so the table is made again, as in
 * https://sqlite.org/lang_altertable.html#otheralter. Foreign keys must be off, or the DROP would cascade.
 */
export function rebuildWidened(handle: Handle, { dataset, table, widened, sql }: Layout): void {
  const entry = schemaEntry(handle, dataset);
  if (!entry || !table || widened.length === 0) return;
  const { bodyStart, columns: definitions } = parseCreateTable(entry.sql);
  const columns = table.columns.map((column) => widened.find(({ existing }) => existing === column) ?? column);
  let create = entry.sql;
  for (let index = columns.length - 1; index >= 0; index--) {
    if (columns[index] === table.columns[index]) continue;
    const { nameEnd, typeEnd, end } = definitions[index];
    create =
      create.slice(0, nameEnd) +
      typeAndNote(columns[index]) +
      withoutColumnNote(create.slice(typeEnd, end)) +
      create.slice(end);
  }
  const dependents = handle
    .prepare<[string], string>(
      `SELECT sql FROM main.sqlite_schema WHERE tbl_name = ? COLLATE NOCASE AND type IN ('index', 'trigger') AND sql NOT NULL`,
    )
    .pluck()
    .all(entry.name);
  const isStored = (_: unknown, index: number): boolean => !table.columns[index].isGenerated;
  const [from, to] = [table.columns.filter(isStored), columns.filter(isStored)];
  runScript(handle, `CREATE TABLE main.decant_wider ${create.slice(bodyStart)}`);
  if (hasKeywords(entry.sql, 'AUTOINCREMENT')) {
    handle
      .prepare(`INSERT INTO main.sqlite_sequence SELECT 'decant_wider', seq FROM main.sqlite_sequence WHERE name = ?`)
      .run(entry.name);
  }
  const names = from.map(({ name }) => doubleQuoted(name)).join(', ');
  // The legacy rename leaves views and other tables' triggers alone. They refer to the table by name.
  runScript(
    handle,
    `INSERT INTO main.decant_wider (${names}) SELECT ${conversions(handle, from, to)} FROM main.${sql};
    DROP TABLE main.${sql};
    PRAGMA legacy_alter_table = ON;
    ALTER TABLE main.decant_wider RENAME TO ${sql};
    PRAGMA legacy_alter_table = OFF`,
  );
  for (const dependent of dependents) runScript(handle, dependent);
}
