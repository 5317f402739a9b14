import {
  type Column,
  distinctNames,
  quote,
  type ReadRequest,
  RunError,
  type Table,
  textOf,
  type Value,
} from '@decant/core';
import type { FieldPacket } from 'mysql2';
import { describedColumn } from '../columns/column.ts';
import type { Session, SqlColumn, SqlValue, TableShape } from '../contracts.ts';
import { asUntyped, numbered, resultColumn, resultField } from '../read-table.ts';
import { bareQuery } from '../standard-sql.ts';
import { describeTable, tablesIn } from './catalog.ts';
import type { MysqlClient, Parameter, RowStream } from './client.ts';
import { MOST_NAME_LENGTH, type MysqlDialect, NOT_IN_NAMES } from './dialect.ts';
import { backQuoted } from './literals.ts';
import { OPAQUE_TYPES } from './types.ts';
import { columnsOf, resultType } from './values.ts';

function parameterOf(value: Value): Parameter {
  if (value instanceof Uint8Array) return Buffer.from(value);
  // The library binds every number as a double, which LIMIT refuses.
  return value === null || typeof value === 'boolean' ? value : textOf(value);
}

export class MysqlSession implements Session {
  readonly client: MysqlClient;
  readonly dialect: MysqlDialect;

  constructor(client: MysqlClient, dialect: MysqlDialect) {
    this.client = client;
    this.dialect = dialect;
  }

  get isReusable(): boolean {
    return this.client.isOpen;
  }

  rows(sql: string): Promise<SqlValue[][]> {
    return this.client.rows(sql) as Promise<SqlValue[][]>;
  }

  lookUp(sql: string): Promise<SqlValue[][]> {
    return this.client.lookUp(sql) as Promise<SqlValue[][]>;
  }

  async run(sql: string): Promise<number> {
    return (await this.client.run(sql)).affectedRows;
  }

  tables(): Promise<Map<string, string[]>> {
    return tablesIn(this.client);
  }

  describe(dataset: string): Promise<TableShape | undefined> {
    return describeTable(this.client, this.dialect, dataset);
  }

  async nameForNew(dataset: string): Promise<string> {
    if (dataset.length <= MOST_NAME_LENGTH && dataset.search(NOT_IN_NAMES) < 0) return backQuoted(dataset);
    throw new RunError(
      'INVALID_OPTION',
      `${this.dialect.name} doesn't allow ${quote(dataset)} as the name of a table.`,
      {
        hint: `It takes up to ${MOST_NAME_LENGTH} characters, with no emoji and no space at the end.`,
      },
    );
  }

  async beginReading(): Promise<void> {
    // An earlier statement of the user's may have changed it.
    await this.lookUp('SET character_set_results = utf8mb4');
    // For the whole session, or DDL would end the transaction and then run.
    await this.lookUp('SET SESSION TRANSACTION READ ONLY');
    await this.run('START TRANSACTION WITH CONSISTENT SNAPSHOT');
  }

  async endReading(): Promise<void> {
    await this.run('ROLLBACK');
    await this.lookUp('SET SESSION TRANSACTION READ WRITE');
  }

  async beginWriting(): Promise<void> {
    await this.run('START TRANSACTION');
  }

  async execute(sql: string, parameters: readonly Value[]): Promise<void> {
    // Not every statement can be prepared.
    await (parameters.length > 0 ? this.client.rows(sql, parameters.map(parameterOf)) : this.client.rows(sql));
  }

  async interrupt(connect: () => Promise<Session>): Promise<void> {
    if (!this.isReusable || !this.client.isBusy) return;
    const other = await connect();
    await other.run(`KILL ${this.client.threadId}`).finally(() => other.close());
  }

  async *select(sql: string, columns: readonly SqlColumn[]): AsyncGenerator<Column[]> {
    yield* columnsOf(await this.client.stream(sql, []), columns);
  }

  async query(sql: string, { parameters = [] }: ReadRequest): Promise<Table> {
    const start = (): Promise<RowStream> => this.client.stream(bareQuery(sql), parameters.map(parameterOf));
    const fields = await this.client.resultFields(bareQuery(sql));
    const origins = new Map<string, TableShape | undefined>();
    for (const { orgTable } of fields) {
      if (orgTable && !origins.has(orgTable)) origins.set(orgTable, await this.describe(orgTable));
    }
    // Only now are the types certain, for they can depend on the parameters.
    let stream: RowStream | undefined = await start();
    if (stream.fields.length === 0) throw new RunError('INVALID_OPTION', 'A query must only read rows.');
    const names = distinctNames(stream.fields.map(({ name }) => name));
    const columns = stream.fields.map((field, index) =>
      this.#resultColumn(field, names[index], origins.get(field.orgTable)),
    );
    return {
      fields: columns.map((column) => resultField(this.dialect, column)),
      isOneShot: true,
      async *batches() {
        const started = stream ?? (await start());
        stream = undefined;
        yield* numbered(names, columnsOf(started, columns));
      },
    };
  }

  close(): Promise<void> {
    return this.client.close();
  }

  #resultColumn(packet: FieldPacket, name: string, origin: TableShape | undefined): SqlColumn {
    const type = resultType(packet);
    if (OPAQUE_TYPES.test(type)) {
      throw new RunError('UNSUPPORTED', `A query can't give a ${type} as it is.`, {
        field: name,
        hint: 'CAST it AS BINARY, or convert it to text.',
      });
    }
    const own = describedColumn(this.dialect, { name, type, note: {} });
    // The table may be in another database, and only share its name with one of this.
    const known = origin?.columns.find(
      (column) => column.name === packet.orgName && this.dialect.nativeType(column.type).type === own.field.type,
    );
    const column = resultColumn(known ?? own, name, name);
    // The values can't be looked at beforehand, as a table's can.
    return this.dialect.conformity(column) ? asUntyped(column) : column;
  }
}
