import { type Column, counted, DataError, publishSql, range, TextColumn, textOf, ValueColumn } from '@decant/core';
import type BetterSqlite from 'better-sqlite3';
import type { Blame, SqlColumn, SqlValue, Staging } from '../contracts.ts';
import { keyText } from '../load/faults.ts';
import { doubleQuoted } from '../standard-sql.ts';
import { insertStatement, rowsPerStatement } from './bulk-sql.ts';
import { type Handle, patiently, runScript, translated } from './file.ts';
import { parcelOf } from './parcel.ts';
import type { StagingFile } from './staging-file.ts';
import { type Bound, converterTo, readerFor } from './values.ts';

const ROWS_PER_SLICE = 500;

/** A few rows at a time, so that the values made of them are gone before the garbage collector has to move them. */
function* slicesOf(columns: readonly Column[]): Generator<Column[]> {
  const { length } = columns[0];
  for (let first = 0; first < length; first += ROWS_PER_SLICE) {
    const count = Math.min(ROWS_PER_SLICE, length - first);
    yield columns.map((cells) =>
      cells instanceof TextColumn
        ? cells.every(1, first, count)
        : new ValueColumn(cells.values().slice(first, first + count)),
    );
  }
}

/** The expressions that give a table's values in other types. SQLite's own casts would round them. */
export function conversions(handle: Handle, from: readonly SqlColumn[], to: readonly SqlColumn[]): string {
  const readers = from.map(readerFor);
  const converters = to.map(converterTo);
  handle.function('decant_convert', { safeIntegers: true }, (index: bigint, stored: SqlValue) => {
    const value = stored === null ? null : readers[Number(index)](stored);
    if (value === null || to[Number(index)].field.type === 'string') return value === null ? null : textOf(value);
    return converters[Number(index)](new ValueColumn([value]))[0];
  });
  return from
    .map(({ name, type }, index) => {
      const column = doubleQuoted(name);
      if (type === to[index].type) return column;
      if (to[index].type === 'TEXT') return `decant_convert(${index}, ${column})`;
      return to[index].field.type === 'datetime'
        ? `iif(date(${column}) = ${column}, ${column} || 'T00:00:00', ${column})`
        : column;
    })
    .join(', ');
}

/** A table in the staging file. */
export class SqliteStaging implements Staging {
  readonly sql: string;
  readonly #file: StagingFile;
  /** Usable only while the file is not lent. */
  readonly #handle: Handle;
  readonly #blame: Blame;
  readonly #create: (columns: readonly SqlColumn[]) => string;
  readonly #inserts = new Map<number, BetterSqlite.Statement<Bound[]>>();
  readonly #changeCount: () => number;
  #columns: readonly SqlColumn[];
  #rowCount = 0;

  /** `create` gives the statement that creates the table. */
  constructor(
    file: StagingFile,
    handle: Handle,
    sql: string,
    columns: readonly SqlColumn[],
    create: (columns: readonly SqlColumn[]) => string,
    blame: Blame,
  ) {
    this.sql = sql;
    this.#file = file;
    this.#handle = handle;
    this.#columns = columns;
    this.#create = create;
    this.#blame = blame;
    runScript(handle, create(columns));
    const changes = handle.prepare<[], number>('SELECT total_changes()').pluck();
    this.#changeCount = () => Number(changes.get());
  }

  async insert(cells: readonly Column[]): Promise<void> {
    const { length } = cells[0];
    const first = this.#rowCount;
    this.#rowCount += length;
    publishSql('SQLite', `INSERT INTO ${this.sql} VALUES /* ${counted(length, 'row')} */`);
    const parcel = this.#file.canDelegate(length * cells.length) && parcelOf(this.sql, this.#columns, cells);
    if (parcel) {
      return this.#file.delegate(parcel, (row) =>
        this.#insertHere(
          cells.map((column) => column.take(range(row, length))),
          first + row,
        ),
      );
    }
    await this.#file.own();
    this.#insertHere(cells, first);
  }

  /** `first` is how many rows were staged before these. */
  #insertHere(cells: readonly Column[], first: number): void {
    const converters = this.#columns.map(converterTo);
    let staged = first;
    for (const slice of slicesOf(cells)) {
      this.#insertSlice(
        slice.map((column, index) => converters[index](column)),
        staged,
      );
      staged += slice[0].length;
    }
  }

  #insertSlice(values: readonly (readonly Bound[])[], first: number): void {
    const { length } = values[0];
    const step = rowsPerStatement(values.length);
    const before = this.#changeCount();
    try {
      let row = 0;
      for (; row + step <= length; row += step) this.#insertRows(values, row, step);
      for (; row < length; row++) this.#insertRows(values, row, 1);
    } catch (error) {
      const row = this.#changeCount() - before;
      throw this.#blame(this.#withKey(translated(error), values, row), first + row);
    }
  }

  async retype(columns: readonly SqlColumn[]): Promise<void> {
    await this.#file.own();
    return patiently(() => {
      const values = conversions(this.#handle, this.#columns, columns);
      runScript(
        this.#handle,
        `ALTER TABLE ${this.sql} RENAME TO decant_narrow; ${this.#create(columns)};
        INSERT INTO ${this.sql} SELECT ${values} FROM decant_narrow; DROP TABLE decant_narrow`,
      );
      this.#columns = columns;
    });
  }

  async index(columns: readonly SqlColumn[]): Promise<void> {
    await this.#file.own();
    if (columns.length === 0) return;
    const names = columns.map(({ name }) => name).join(', ');
    await patiently(() => runScript(this.#handle, `CREATE INDEX ${this.sql}_key ON ${this.sql} (${names})`));
  }

  #insertRows(values: readonly (readonly Bound[])[], first: number, count: number): void {
    const width = values.length;
    const parameters = new Array<Bound>(count * width);
    for (let index = 0; index < width; index++) {
      const column = values[index];
      for (let row = 0; row < count; row++) parameters[row * width + index] = column[first + row];
    }
    this.#statementFor(count).run(...parameters);
  }

  #insertOf(count: number): string {
    return insertStatement(
      this.sql,
      this.#columns.map(() => '?'),
      count,
    );
  }

  #statementFor(count: number): BetterSqlite.Statement<Bound[]> {
    let statement = this.#inserts.get(count);
    if (!statement) {
      statement = this.#handle.prepare<Bound[]>(this.#insertOf(count));
      this.#inserts.set(count, statement);
    }
    return statement;
  }

  /** SQLite names the constraint, but not the value. */
  #withKey(error: Error, values: readonly (readonly Bound[])[], row: number): Error {
    if (!(error instanceof DataError) || !error.reason.startsWith('UNIQUE')) return error;
    const key = this.#columns.flatMap(({ field }, index) => (field.primaryKey ? [values[index][row] ?? null] : []));
    return new DataError(error.code, `An earlier row has the same key, ${keyText(key)}.`, { cause: error.cause });
  }
}
