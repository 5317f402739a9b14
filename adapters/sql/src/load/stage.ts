import {
  type BadCell,
  type Batch,
  DataError,
  type Field,
  illFormedCells,
  range,
  type SharedStage,
  type Stage,
  ValueColumn,
} from '@decant/core';
import { badCellsAt, misfitsIn } from '../columns/misfits.ts';
import type { SharedStaging, SqlColumn, Staging, Writer } from '../contracts.ts';
import { blameFor, checkKeyIsUnique } from './faults.ts';
import type { Layout } from './layout.ts';
import type { Merge } from './merge.ts';
import { MergeSql, ROW_NUMBER, stagedColumn } from './merge-sql.ts';

/** Runs work when the writer is free: it has one connection for all its stages. */
type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

export type StageWriter = Pick<Writer, 'session' | 'stageTable' | 'stageRows' | 'share'>;

export function stagedColumnsOf(layout: Layout): readonly SqlColumn[] {
  return layout.table ? [...layout.columns.map((column) => stagedColumn(layout, column)), ROW_NUMBER] : layout.columns;
}

export class SqlStage implements Stage {
  readonly layout: Layout;
  readonly share?: () => Promise<SharedStage>;
  readonly #writer: StageWriter;
  readonly #staging: Staging;
  readonly #inTurn: InTurn;
  readonly #impossible = new WeakSet<BadCell>();
  #retained: Staging | undefined;
  #shared: SharedStaging | undefined;
  /** The layout's columns as the staging table last had them. */
  #stagedAs: readonly SqlColumn[];
  #rowCount = 0;

  private constructor(layout: Layout, writer: StageWriter, staging: Staging, inTurn: InTurn) {
    this.layout = layout;
    this.#writer = writer;
    this.#staging = staging;
    this.#inTurn = inTurn;
    this.#stagedAs = layout.columns;
    const share = writer.share?.bind(writer);
    this.share = share && (() => inTurn(async () => (this.#shared ??= await share(layout, staging))));
  }

  static async open(layout: Layout, writer: StageWriter, inTurn: InTurn): Promise<SqlStage> {
    const blame = blameFor(layout);
    const staging = layout.table ? writer.stageRows(stagedColumnsOf(layout), blame) : writer.stageTable(layout, blame);
    return new SqlStage(layout, writer, await staging, inTurn);
  }

  get fields(): readonly Field[] {
    return this.layout.fields;
  }

  get rowCount(): number {
    return this.#rowCount;
  }

  check(batch: Batch): BadCell[] {
    const { dialect, columns, request } = this.layout;
    const { impossible } = dialect;
    const hopeless = illFormedCells(batch).concat(
      columns.flatMap((column, index) => {
        const cells = batch.columns[index];
        return impossible ? badCellsAt(impossible.rowsOf(column, cells), column, cells, impossible.problem) : [];
      }),
    );
    for (const cell of hopeless) this.#impossible.add(cell);
    return hopeless.concat(
      columns.flatMap((column, index) => {
        const hint = column.existing && !request.evolve ? 'To widen the column, use --evolve.' : undefined;
        return misfitsIn(dialect, column, batch.columns[index], hint);
      }),
    );
  }

  widen(cell: BadCell): boolean {
    return !this.#impossible.has(cell) && this.layout.widen(cell);
  }

  write({ columns, length }: Batch): Promise<void> {
    return this.#inTurn(async () => {
      if (columns.length === 0) throw new DataError('FIELD_MISMATCH', 'The rows have no fields.');
      await this.catchUp();
      const first = this.#rowCount;
      this.#rowCount += length;
      const numbers = this.layout.table ? [new ValueColumn(range(first, first + length))] : [];
      await this.#staging.insert([...columns, ...numbers]);
    });
  }

  retain(keys: Batch): Promise<void> {
    return this.#inTurn(async () => {
      const { layout } = this;
      if (!layout.table) return;
      const columns = stagedColumnsOf(layout).filter(({ field }) => field.primaryKey);
      // A key that the column can't hold is not one of its rows.
      const misfits = columns.flatMap((column, index) => misfitsIn(layout.dialect, column, keys.columns[index]));
      const held = keys.reject(misfits);
      this.#retained ??= await this.#writer.stageRows(columns, (error) => error);
      if (held.length > 0) await this.#retained.insert(held.columns);
    });
  }

  /** Checks the staged rows among themselves. Gives what is left to do for an existing table. */
  async close(): Promise<Merge | undefined> {
    const { layout } = this;
    await this.catchUp();
    if (this.#shared) this.#rowCount = await this.#shared.gather();
    if (!layout.table) return undefined;
    const key = layout.key.map((column) => stagedColumn(layout, column));
    await this.#staging.index(key);
    await this.#retained?.index(key);
    if (key.length > 0) {
      const rows = { from: this.#staging.sql, key: key.map(({ name }) => name), row: ROW_NUMBER.name };
      await checkKeyIsUnique(this.#writer.session, layout, rows);
    }
    for (const { field, type } of layout.added) layout.notify('COLUMN_ADDED', field.name, `is added, as ${type}.`);
    for (const { field, type, existing } of layout.widened) {
      layout.notify('COLUMN_WIDENED', field.name, `is widened from ${existing.type} to ${type}.`);
    }
    const stagings = [this.#staging.sql, ...(this.#retained ? [this.#retained.sql] : [])];
    return { layout, sql: new MergeSql(layout, stagings[0], stagings[1]), stagings, rowCount: this.#rowCount };
  }

  /** Gives the staging table the layout's types. */
  async catchUp(): Promise<void> {
    if (this.#stagedAs === this.layout.columns) return;
    this.#stagedAs = this.layout.columns;
    await this.#staging.retype(stagedColumnsOf(this.layout));
  }
}
