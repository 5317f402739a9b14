import {
  type Column,
  distinctNames,
  publishSql,
  quote,
  type ReadRequest,
  RunError,
  type Table,
  textOf,
  type Value,
} from '@decant/core';
import type BetterSqlite from 'better-sqlite3';
import { describedColumn } from '../columns/column.ts';
import type { Session, SqlColumn, SqlValue, TableColumn, TableShape } from '../contracts.ts';
import { asUntyped, columnsToInfer, numbered, resultColumn, resultField } from '../read-table.ts';
import { RowRuns } from '../row-runs.ts';
import { bareQuery, doubleQuoted } from '../standard-sql.ts';
import { describeTable, schemaEntry, tablesIn } from './catalog.ts';
import { sqliteDialect } from './dialect.ts';
import { asSubquery, EncodingCheck } from './encoding-check.ts';
import { Fetcher } from './fetcher.ts';
import { type Handle, patiently, translated } from './file.ts';
import { aggregateHalves, scanOf } from './scan.ts';
import { readerFor } from './values.ts';

function parameterOf(value: Value): SqlValue {
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  return value === null || typeof value !== 'object' || value instanceof Uint8Array ? value : textOf(value);
}

export class SqliteSession implements Session {
  /** The file may be created or replaced at any time, and opening it is cheap. */
  readonly isReusable = false;
  readonly handle: Handle;
  readonly #readings = new Set<AsyncGenerator<Column[]>>();
  readonly #fetcher: Fetcher;
  #isClosed = false;

  constructor(handle: Handle) {
    this.handle = handle;
    this.#fetcher = new Fetcher(handle);
  }

  rows(sql: string, parameters: readonly SqlValue[] = []): Promise<SqlValue[][]> {
    publishSql('SQLite', sql);
    return this.lookUp(sql, parameters);
  }

  lookUp(sql: string, parameters: readonly SqlValue[] = []): Promise<SqlValue[][]> {
    return patiently(() => this.#statement(sql).all(...parameters));
  }

  async set(pragma: string): Promise<void> {
    await patiently(() => this.handle.pragma(pragma));
  }

  run(sql: string): Promise<number> {
    publishSql('SQLite', sql);
    return patiently(() => this.handle.prepare(sql).run().changes);
  }

  tables(): Promise<Map<string, string[]>> {
    return patiently(() => tablesIn(this.handle));
  }

  describe(dataset: string): Promise<TableShape | undefined> {
    return patiently(() => describeTable(this.handle, dataset));
  }

  async nameForNew(dataset: string): Promise<string> {
    if (!/^sqlite_|\0/i.test(dataset)) return doubleQuoted(dataset);
    throw new RunError('INVALID_OPTION', `SQLite doesn't allow ${quote(dataset)} as the name of a table.`);
  }

  async beginReading(): Promise<void> {
    await this.set('query_only = ON');
    await this.run('BEGIN');
    // The snapshot starts with the first read.
    await this.lookUp('SELECT 1 FROM sqlite_schema LIMIT 1');
  }

  async endReading(): Promise<void> {
    await this.run('ROLLBACK');
    await this.set('query_only = OFF');
  }

  async beginWriting(): Promise<void> {
    // With less than the exclusive lock, a reader could still make the commit wait.
    await this.run('BEGIN EXCLUSIVE');
  }

  async execute(sql: string, parameters: readonly Value[]): Promise<void> {
    publishSql('SQLite', sql);
    await patiently(() => this.handle.prepare(sql).run(...parameters.map(parameterOf)));
  }

  select(sql: string, columns: readonly SqlColumn[], parameters: readonly SqlValue[] = []): AsyncIterable<Column[]> {
    publishSql('SQLite', sql);
    return this.#streamed(this.#runsOf(sql, columns, parameters));
  }

  aggregateInParts(dataset: string, select: (from: string) => string): Promise<SqlValue[][] | undefined> {
    return aggregateHalves(this.handle, this.#fetcher, dataset, select).catch((error) =>
      Promise.reject(translated(error)),
    );
  }

  async scan(dataset: string, columns: readonly TableColumn[]): Promise<AsyncIterable<Column[]> | undefined> {
    const runs = await patiently(() => scanOf(this.handle, this.#fetcher, dataset, columns));
    return runs && this.#streamed(runs);
  }

  async query(sql: string, request: ReadRequest): Promise<Table> {
    const parameters = (request.parameters ?? []).map(parameterOf);
    const statement = await patiently(() => this.handle.prepare(sql));
    if (!statement.reader || !statement.readonly) throw new RunError('INVALID_OPTION', 'A query must only read rows.');
    const results = statement.columns();
    const names = distinctNames(results.map(({ name }) => name));
    const columns = results.map((result, index) => this.#resultColumn(result, `c${index}`, names[index]));
    const from = asSubquery(bareQuery(sql), columns.length);
    const inferred = await columnsToInfer(
      sqliteDialect,
      columns,
      (select) => this.lookUp(select(from), parameters),
      request,
    );
    const read = columns.map((column) => (inferred.has(column) ? asUntyped(column) : column));
    return {
      fields: read.map((column) => resultField(sqliteDialect, column)),
      // It may call random() or read the clock.
      isOneShot: true,
      batches: () => numbered(names, this.select(sql, read, parameters)),
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // A connection can't be closed while a statement is stepping.
    for (const runs of this.#readings) await runs.return(undefined);
    await this.#fetcher.close();
    this.handle.close();
  }

  async *#runsOf(
    sql: string,
    columns: readonly SqlColumn[],
    parameters: readonly SqlValue[],
  ): AsyncGenerator<Column[]> {
    const runs = new RowRuns<SqlValue>(columns.map(readerFor));
    const encoding = new EncodingCheck(this.handle, sql, parameters, columns);
    for (const row of this.#statement(sql).iterate(...parameters))
      if (runs.add(row)) yield encoding.checked(runs.take());
    if (!runs.isEmpty) yield encoding.checked(runs.take());
  }

  /** A reading holds its lock from the start, so nothing here has to wait for one. */
  async *#streamed(runs: AsyncGenerator<Column[]>): AsyncGenerator<Column[]> {
    this.#readings.add(runs);
    try {
      yield* runs;
      if (this.#isClosed) throw new RunError('INVALID_STATE', 'The source was closed while it was being read.');
    } catch (error) {
      throw translated(error);
    } finally {
      this.#readings.delete(runs);
    }
  }

  #statement(sql: string): BetterSqlite.Statement<SqlValue[], SqlValue[]> {
    return this.handle.prepare<SqlValue[], SqlValue[]>(sql).raw().safeIntegers();
  }

  #resultColumn({ table, column }: BetterSqlite.ColumnDefinition, name: string, fieldName: string): SqlColumn {
    const shape = table !== null && schemaEntry(this.handle, table) ? describeTable(this.handle, table) : undefined;
    const origin =
      shape?.columns.find((known) => known.name === column) ??
      describedColumn(sqliteDialect, { name, type: '', note: {} });
    return resultColumn(origin, name, fieldName);
  }
}
