import {
  alreadyExists,
  DataError,
  type Field,
  listNames,
  messageOf,
  namesOf,
  pairFields,
  primaryKeyOf,
  quote,
  RunError,
  type Stage,
  type Transaction,
  unpairedFields,
  type WriteRequest,
} from '@decant/core';
import type { Knex } from 'knex';
import { checkNotCut } from '../postgres/table-name.ts';
import { asSentence } from '../server.ts';
import { cascades, checkName, fieldsOf } from './plain-catalog.ts';
import { PlainStage, type TextRow } from './plain-stage.ts';

/** SQL Server takes 2,100 parameters, and knex gives SQLite a term for each row, of which it takes 500. */
const MOST_PARAMETERS = 2000;
const MOST_ROWS = 400;

/** A statement failed. `first` is the number of its first row. */
class Refusal extends Error {
  readonly stage: PlainStage;
  readonly first: number;
  readonly count: number;

  constructor(stage: PlainStage, first: number, count: number, cause: unknown) {
    // knex puts the statement before the database's own words.
    super(asSentence(messageOf(cause).replace(/^(insert|update) .*? - /is, '')));
    this.stage = stage;
    this.first = first;
    this.count = count;
  }
}

function fieldsFor({ fields }: WriteRequest, columns: readonly Field[]): readonly Field[] {
  if (columns.length === 0) return fields;
  const homeless = namesOf(unpairedFields(fields, columns));
  if (homeless.length > 0) {
    throw new DataError('FIELD_MISMATCH', `There is no column for ${listNames(homeless)}.`, {
      hint: `It has ${listNames(namesOf(columns))}.`,
    });
  }
  const sources = pairFields(fields, columns);
  return fields.map(({ primaryKey }, index) => ({
    ...columns[sources.indexOf(index)],
    primaryKey,
    nullable: !primaryKey,
  }));
}

/** Runs a whole load at `prepare`, as plain statements in one transaction of knex. */
export class PlainTransaction implements Transaction {
  readonly #knex: Knex;
  readonly #stages: PlainStage[] = [];
  #open: Knex.Transaction | undefined;
  #isAborted = false;

  constructor(knex: Knex) {
    this.#knex = knex;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    const { dataset = '', mode, evolve, deleteMissing } = request;
    if (evolve || deleteMissing) {
      throw new RunError('UNSUPPORTED', '--evolve and --delete-missing need PostgreSQL, MySQL or a SQLite file.');
    }
    const columns = await fieldsOf(this.#knex, dataset);
    const fields = fieldsFor(request, columns);
    [dataset, ...namesOf(fields)].forEach(checkName);
    if (this.#knex.client.dialect === 'postgresql') [dataset, ...namesOf(fields)].forEach(checkNotCut);
    if (mode === 'upsert' && primaryKeyOf(fields).length === 0) {
      throw new RunError('INVALID_OPTION', 'An upsert needs a key.', { hint: 'Name its fields with --key.' });
    }
    if (mode === 'replace' && (await cascades(this.#knex, dataset))) {
      throw new RunError('UNSUPPORTED', "Deleting its rows would change another table's.", {
        hint: 'Use --mode upsert.',
      });
    }
    const stage = await PlainStage.open(this.#knex, request, fields, columns.length > 0);
    this.#stages.push(stage);
    return stage;
  }

  async prepare(): Promise<void> {
    try {
      await this.#run().catch(async (error) => {
        if (!(error instanceof Refusal) || error.count === 1) throw error;
        // Not every database has savepoints, so the row is found by starting again.
        await this.#rollBack();
        await this.#run(error);
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { dataset = '', placeOfRow } = error.stage.request;
      throw new DataError(
        'CONSTRAINT_VIOLATED',
        `The table ${quote(dataset)} refuses this row: ${error.message}`,
        placeOfRow?.(error.first),
      );
    }
  }

  async commit(): Promise<void> {
    const open = this.#open;
    await open?.commit();
    // This is where knex reports a COMMIT that failed.
    await open?.executionPromise;
    for (const stage of this.#stages) stage.close();
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    for (const stage of this.#stages) stage.close();
    await this.#rollBack();
  }

  async #rollBack(): Promise<void> {
    if (this.#open && !this.#open.isCompleted()) await this.#open.rollback();
  }

  /** The rows of the statement that `suspect` names go in one by one. */
  async #run(suspect?: Refusal): Promise<void> {
    const open = await this.#knex.transaction();
    this.#open = open;
    if (this.#isAborted) return this.#rollBack();
    for (const stage of this.#stages) {
      const { dataset = '', mode } = stage.request;
      if (!stage.exists) {
        if (await open.schema.hasTable(dataset)) throw alreadyExists();
        await open.schema.createTable(dataset, (table) => stage.define(table, primaryKeyOf(stage.fields)));
      } else if (mode === 'replace') await open(dataset).delete();
      const most =
        mode === 'upsert' && stage.exists
          ? 1
          : Math.max(1, Math.min(MOST_ROWS, Math.floor(MOST_PARAMETERS / stage.fields.length)));
      for (let first = 0; ; ) {
        const isSuspect = suspect?.stage === stage && first >= suspect.first && first < suspect.first + suspect.count;
        const rows = stage.rowsFrom(first, isSuspect ? 1 : most);
        if (rows.length === 0) break;
        await this.#write(open, stage, rows).catch((error) =>
          Promise.reject(new Refusal(stage, first, rows.length, error)),
        );
        first += rows.length;
      }
    }
  }

  async #write(open: Knex.Transaction, stage: PlainStage, rows: readonly TextRow[]): Promise<void> {
    const { dataset = '', mode } = stage.request;
    const records = rows.map((cells) =>
      Object.fromEntries(stage.fields.map(({ name }, index) => [name, stage.binding(index, cells[index])])),
    );
    if (mode === 'upsert' && stage.exists) {
      const [record] = records;
      const key = Object.fromEntries(primaryKeyOf(stage.fields).map((name) => [name, record[name]]));
      if ((await open(dataset).where(key).update(record)) > 0) return;
    }
    await open(dataset).insert(records);
  }
}
