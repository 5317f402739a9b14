import {
  type Column,
  distinctNames,
  type Partition,
  type ReadRequest,
  RunError,
  type Table,
  textOf,
  type Value,
} from '@decant/core';
import type { FieldDef } from 'pg';
import { describedColumn } from '../columns/column.ts';
import { noteInComment } from '../columns/note.ts';
import type { Session, SqlColumn, SqlValue, TableShape } from '../contracts.ts';
import { numbered, resultColumn, selectionOf, sourceField } from '../read-table.ts';
import { LOCK_TIMEOUT_SECONDS } from '../server.ts';
import { bareQuery } from '../standard-sql.ts';
import { describeTable, tablesIn } from './catalog.ts';
import type { PostgresClient } from './client.ts';
import { copyOut } from './copy-out.ts';
import { fetchRows } from './cursor.ts';
import { literal, postgresDialect } from './dialect.ts';
import { typedColumns } from './output-text.ts';
import { pageRanges, rangeOf } from './page-ranges.ts';
import { checkNotCut, parseTableName, sqlName } from './table-name.ts';

/** They last only for the transaction, so that a pooler can hand the connection on. */
export const OUTPUT_SETTINGS = `SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
  SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex`;

/** For the transaction, unless the server has a limit of its own. */
export const LIMIT_LOCK_WAITS = `set_config('lock_timeout', coalesce(nullif(current_setting('lock_timeout'), '0'), '${LOCK_TIMEOUT_SECONDS}s'), true)`;

function parameterOf(value: Value): string | Buffer | null {
  return value === null ? null : value instanceof Uint8Array ? Buffer.from(value) : textOf(value);
}

export class PostgresSession implements Session {
  readonly client: PostgresClient;
  readonly rangeOf = rangeOf;

  constructor(client: PostgresClient) {
    this.client = client;
  }

  get isReusable(): boolean {
    return this.client.isOpen;
  }

  async rows(sql: string): Promise<SqlValue[][]> {
    return (await this.client.query(sql)).rows;
  }

  async lookUp(sql: string): Promise<SqlValue[][]> {
    return (await this.client.lookUp(sql)).rows;
  }

  async run(sql: string): Promise<number> {
    return (await this.client.query(sql)).rowCount ?? 0;
  }

  tables(): Promise<Map<string, string[]>> {
    return tablesIn(this.client);
  }

  describe(dataset: string): Promise<TableShape | undefined> {
    return describeTable(this.client, dataset);
  }

  async nameForNew(dataset: string): Promise<string> {
    const { schema, table } = await this.placeForNew(dataset);
    return sqlName(schema, table);
  }

  async placeForNew(dataset: string): Promise<{ schema: string; table: string }> {
    const { schema: named, table } = parseTableName(dataset);
    const schema = named ?? (await this.client.lookUp('SELECT current_schema()')).rows[0][0];
    if (schema === null) {
      throw new RunError('INVALID_OPTION', 'No schema is selected.', { hint: `Name one, as in #public.${table}.` });
    }
    [schema, table].forEach(checkNotCut);
    return { schema, table };
  }

  async beginReading(snapshot?: string): Promise<void> {
    // Otherwise the snapshot starts with the first SELECT. An ALTER that waits for the sharer would hold this up forever.
    const start =
      snapshot === undefined ? 'SELECT 1' : `SET TRANSACTION SNAPSHOT ${literal(snapshot)}; SELECT ${LIMIT_LOCK_WAITS}`;
    await this.run(
      `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${OUTPUT_SETTINGS}; SET LOCAL synchronize_seqscans = off; ${start}`,
    ).catch((cause) => {
      if (snapshot === undefined || cause.code === 'CONNECTION_FAILED') throw cause;
      throw new RunError('CHANGED_MEANWHILE', `The snapshot that the parts share is gone: ${cause.reason}`, {
        hint: 'The server may have ended the session that held it, as idle_in_transaction_session_timeout does.',
      });
    });
  }

  async share(shape: TableShape): Promise<{ snapshot: string; partitions: Partition[] }> {
    // The lock keeps the table from being rewritten until this session ends.
    await this.run(`SELECT FROM ${shape.sql} LIMIT 0`);
    const [[snapshot]] = await this.rows('SELECT pg_export_snapshot()');
    return { snapshot: String(snapshot), partitions: await pageRanges(this.client, shape.sql) };
  }

  async endReading(): Promise<void> {
    await this.run('ROLLBACK');
  }

  async beginWriting(): Promise<void> {
    await this.run(`BEGIN; SELECT ${LIMIT_LOCK_WAITS}`);
  }

  async execute(sql: string, parameters: readonly Value[]): Promise<void> {
    await this.client.query(sql, parameters.map(parameterOf));
  }

  interrupt(): Promise<void> {
    return this.client.cancel();
  }

  async *select(
    sql: string,
    columns: readonly SqlColumn[],
    parameters: readonly unknown[] = [],
  ): AsyncGenerator<Column[]> {
    // COPY takes no parameters.
    const runs =
      parameters.length > 0 ? fetchRows(this.client, sql, parameters) : copyOut(this.client, sql, columns.length);
    for await (const cells of runs) yield typedColumns(columns, cells);
  }

  async query(sql: string, { parameters = [], limit }: ReadRequest): Promise<Table> {
    const values = parameters.map(parameterOf);
    const from = `FROM (${bareQuery(sql)}\n) q`;
    const { fields } = await this.client.lookUp(`SELECT * ${from} LIMIT 0`, values);
    if (fields.length === 0) throw new RunError('INVALID_OPTION', 'The query gives no columns.');
    const columns = await this.#resultColumns(fields);
    const aliases = columns.map(({ name }) => name).join(', ');
    const select = `SELECT ${selectionOf(postgresDialect, columns)} ${from}(${aliases}) LIMIT ${limit ?? 'ALL'}`;
    return {
      fields: columns.map((column) => sourceField(postgresDialect, column)),
      batches: () =>
        numbered(
          columns.map(({ field }) => field.name),
          this.select(select, columns, values),
        ),
    };
  }

  close(): Promise<void> {
    return this.client.close();
  }

  async #resultColumns(fields: readonly FieldDef[]): Promise<SqlColumn[]> {
    const names = distinctNames(fields.map(({ name }) => name));
    const { rows } = await this.client.lookUp(
      `SELECT format_type(type, nullif(modifier, -1)), CASE WHEN number > 0 THEN col_description(origin, number) END
       FROM unnest($1::oid[], $2::int[], $3::oid[], $4::int[]) WITH ORDINALITY u(type, modifier, origin, number, place)
       ORDER BY place`,
      (['dataTypeID', 'dataTypeModifier', 'tableID', 'columnID'] as const).map((key) =>
        fields.map((field) => field[key]),
      ),
    );
    return rows.map(([type, comment], index) => {
      const entry = { name: fields[index].name, type: type ?? 'text', note: noteInComment(comment ?? '') };
      return resultColumn(describedColumn(postgresDialect, entry), `c${index}`, names[index]);
    });
  }
}
