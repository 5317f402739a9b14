import { describedColumn, keyPart } from '../columns/column.ts';
import { noteInComment } from '../columns/note.ts';
import type { Reference, TableColumn, TableShape } from '../contracts.ts';
import { STAGING_NAME } from '../server.ts';
import { groupBy } from '../standard-sql.ts';
import type { MysqlClient } from './client.ts';
import { type MysqlDialect, NOT_IN_NAMES } from './dialect.ts';
import { backQuoted } from './literals.ts';

const HERE = 'TABLE_SCHEMA = DATABASE()';

/** Null comes as an empty string. */
async function texts(client: MysqlClient, sql: string, values?: readonly string[]): Promise<string[][]> {
  return (await client.lookUp(sql, values)).map((row) => row.map((cell) => String(cell ?? '')));
}

export function isStaging(table: string): boolean {
  return STAGING_NAME.exec(table)?.[0] === table;
}

/** Staging tables included. */
export async function tableNames(client: MysqlClient): Promise<string[]> {
  const sql = `SELECT TABLE_NAME FROM information_schema.TABLES WHERE ${HERE} AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')`;
  return (await texts(client, sql)).flat().sort();
}

export async function tablesIn(client: MysqlClient): Promise<Map<string, string[]>> {
  const names = (await tableNames(client)).filter((name) => !isStaging(name));
  const tables = new Map(names.map((name): [string, string[]] => [name, []]));
  const sql = `SELECT TABLE_NAME, REFERENCED_TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE
    WHERE ${HERE} AND REFERENCED_TABLE_SCHEMA = DATABASE()`;
  for (const [child, parent] of await texts(client, sql)) tables.get(child)?.push(parent);
  return tables;
}

async function referencesTo(client: MysqlClient, table: string): Promise<Reference[]> {
  const rows = await texts(
    client,
    `SELECT IF(${HERE}, '', TABLE_SCHEMA), TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_COLUMN_NAME, REFERENCED_TABLE_NAME
     FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME = ?
     ORDER BY TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, ORDINAL_POSITION`,
    [table],
  );
  // MariaDB compares these names without regard to case.
  const own = rows.filter((row) => row[5] === table);
  return groupBy(own, (row) => JSON.stringify(row.slice(0, 3))).map((parts) => {
    const path = parts[0].slice(0, 2).filter(Boolean);
    return {
      dataset: path.join('.'),
      table: path.map(backQuoted).join('.'),
      columns: parts.map((row) => row[3]),
      parentColumns: parts.map((row) => row[4]),
    };
  });
}

/** What follows a column's type in SHOW CREATE TABLE, which has each column on one line. */
function attributesIn(definition: string, name: string, type: string): string | undefined {
  return definition
    .split(`\n  ${backQuoted(name)} ${type}`)[1]
    ?.split('\n')[0]
    .replace(/,$/, '');
}

async function columnsOf(
  client: MysqlClient,
  dialect: MysqlDialect,
  table: string,
  definition: string,
): Promise<TableColumn[]> {
  const ofTable = `WHERE ${HERE} AND TABLE_NAME = ?`;
  const keySql = `SELECT COLUMN_NAME FROM information_schema.STATISTICS ${ofTable} AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX`;
  const key = (await texts(client, keySql, [table])).flat();
  const rows = await texts(
    client,
    `SELECT COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT IS NOT NULL, EXTRA, COLLATION_NAME, COLUMN_COMMENT
     FROM information_schema.COLUMNS ${ofTable} ORDER BY ORDINAL_POSITION`,
    [table],
  );
  return rows.map(([name, type, isNullable, hasDefault, extra, collation, comment]) => {
    const attributes = attributesIn(definition, name, type);
    // This is what JSON stands for in MariaDB.
    const isJson = attributes?.endsWith(` CHECK (json_valid(${backQuoted(name)}))`);
    const note = { ...(isJson && { type: 'json' as const }), ...noteInComment(comment) };
    const isSerial = extra.includes('auto_increment');
    return {
      ...describedColumn(dialect, { name, type, note, nullable: isNullable === 'YES', primaryKey: keyPart(key, name) }),
      collation: collation ? ` COLLATE ${collation}` : undefined,
      fallback: hasDefault === '1' || isSerial ? 'DEFAULT' : undefined,
      attributes,
      isGenerated: /(VIRTUAL|STORED) GENERATED/.test(extra),
      isSerial,
    };
  });
}

/** Under ANSI_QUOTES and some other modes the server would spell it otherwise, or leave parts out. */
async function definitionOf(client: MysqlClient, table: string): Promise<string> {
  await client.lookUp("SET @decant_mode = @@sql_mode, sql_mode = ''");
  // A user who may read only some columns is not shown the definition, and can't alter it either.
  const [[, definition = ''] = []] = await texts(client, `SHOW CREATE TABLE ${table}`).catch(() => []);
  await client.lookUp('SET sql_mode = @decant_mode');
  return definition;
}

export async function describeTable(
  client: MysqlClient,
  dialect: MysqlDialect,
  dataset: string,
): Promise<TableShape | undefined> {
  if (dataset.search(NOT_IN_NAMES) >= 0) return undefined;
  const [found] = await texts(
    client,
    `SELECT t.TABLE_NAME, t.TABLE_TYPE, t.ENGINE, e.TRANSACTIONS FROM information_schema.TABLES t
     LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE WHERE t.${HERE} AND t.TABLE_NAME = ?`,
    [dataset],
  );
  if (!found) return undefined;
  const [name, type, engine, hasTransactions] = found;
  const sql = backQuoted(name);
  const kind = type.includes('VIEW') ? 'VIEW' : 'TABLE';
  const definition = kind === 'TABLE' ? await definitionOf(client, sql) : '';
  return {
    sql,
    kind,
    columns: await columnsOf(client, dialect, name, definition),
    references: await referencesTo(client, name),
    refusal:
      hasTransactions === 'YES'
        ? undefined
        : `Its engine, ${engine}, can't undo a load that fails. Convert it to InnoDB.`,
  };
}
