import { DataError, listNames, quote } from '@decant/core';
import type { Reference, SqlValue, Writer } from '../contracts.ts';
import { blameFor, fieldsLacking, keyNames, keyText } from './faults.ts';
import type { Layout } from './layout.ts';
import type { MergeSql, RowStatement } from './merge-sql.ts';

/** Staged rows, and the existing table that they are for. */
export interface Merge {
  readonly layout: Layout;
  readonly sql: MergeSql;
  /** The staging tables: of the rows, and of any keys that are retained. */
  readonly stagings: readonly string[];
  readonly rowCount: number;
}

function stillReferredTo({ layout }: Merge, reference: Reference, values: SqlValue[], fate: string): DataError {
  const row = `The row of ${quote(layout.dataset)} whose ${listNames(reference.parentColumns)} is ${keyText(values)}`;
  return new DataError('CONSTRAINT_VIOLATED', `${row} ${fate}, but rows of ${quote(reference.dataset)} refer to it.`, {
    hint: 'Change those first, or load both tables in one command.',
  });
}

/** Moves staged rows into their tables, inside the writer's transaction. */
export class Merger {
  readonly #writer: Writer;

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  /** `merges` has parents before their children. */
  async run(merges: readonly Merge[]): Promise<void> {
    for (const { layout, stagings } of merges) {
      for (const staged of stagings) await this.#writer.alignKeys?.(layout, staged);
    }
    const childrenFirst = merges.toReversed();
    for (const merge of childrenFirst) await this.#delete(merge);
    await this.#writer.session.run('SAVEPOINT decant_merge');
    for (const merge of merges) await this.#write(merge, false);
    // Rows whose children have just moved to another parent can go now.
    for (const merge of childrenFirst) await this.#deleteRest(merge);
    try {
      await this.#writer.checkDeferred();
    } catch (error) {
      // Among several tables, a row may rightly wait for one that comes later.
      if (!(error instanceof DataError) || merges.length > 1) throw error;
      await this.#writer.session.run('ROLLBACK TO SAVEPOINT decant_merge');
      await this.#write(merges[0], true);
      throw error;
    }
  }

  async #delete({ sql }: Merge): Promise<void> {
    const { deletion, refersToItself } = sql;
    if (deletion === undefined) return;
    // A tree goes leaves first.
    while ((await this.#writer.session.run(deletion)) > 0 && refersToItself);
  }

  async #deleteRest(merge: Merge): Promise<void> {
    const { layout, sql } = merge;
    const references = layout.table?.references ?? [];
    if (sql.deletion === undefined || references.length === 0 || layout.key.length === 0) return;
    await this.#delete(merge);
    await this.#checkNoOrphans(merge);
  }

  async #checkNoOrphans(merge: Merge): Promise<void> {
    for (const reference of merge.layout.table?.references ?? []) {
      const [values] = await this.#writer.session.rows(merge.sql.orphaning(reference));
      if (values) throw stillReferredTo(merge, reference, values, 'is not in the source');
    }
  }

  async #write(merge: Merge, checksDeferred: boolean): Promise<void> {
    const { layout, sql, rowCount } = merge;
    const { session } = this.#writer;
    // With no key, old rows can't be told from new ones later.
    if (sql.deletion !== undefined && layout.key.length === 0) await this.#checkNoOrphans(merge);
    if (rowCount === 0) return;
    for (const reference of layout.table?.references ?? []) {
      const search = sql.repointing(reference);
      const [values] = search ? await session.rows(search) : [];
      if (values) throw stillReferredTo(merge, reference, values, 'would get another value there');
    }
    if (layout.request.mode === 'append' && layout.key.length > 0) {
      const [[row, ...values] = []] = await session.rows(sql.collision);
      if (row !== undefined) {
        const reason = `It already has the key ${keyNames(layout)} = ${keyText(values)}.`;
        const error = new DataError('CONSTRAINT_VIOLATED', reason, { hint: 'To update such rows, use --mode upsert.' });
        throw blameFor(layout)(error, Number(row));
      }
    }
    if (layout.lacking.length > 0) {
      const [newcomer] = await session.rows(sql.newcomer);
      if (newcomer) throw blameFor(layout)(fieldsLacking(layout.lacking), Number(newcomer[0]));
    }
    for (const statement of sql.writes) {
      const error = await this.#attempt(statement(), checksDeferred);
      if (error) throw await this.#traced(error, merge, statement, checksDeferred);
    }
  }

  /** Runs a statement. If the database refuses a row, it undoes the statement and gives the error. */
  async #attempt(statement: string, checksDeferred: boolean): Promise<DataError | undefined> {
    const { session } = this.#writer;
    await session.run('SAVEPOINT decant_rows');
    try {
      await session.run(statement);
      if (checksDeferred) await this.#writer.checkDeferred();
      await session.run('RELEASE SAVEPOINT decant_rows');
      return undefined;
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      // A trigger may have ended the whole transaction, and then nothing more may be tried.
      await session.run('ROLLBACK TO SAVEPOINT decant_rows').catch(() => Promise.reject(error));
      return error;
    }
  }

  /** Databases don't say which row of a statement they refused, so it is found by halving. */
  async #traced(error: DataError, merge: Merge, statement: RowStatement, checksDeferred: boolean): Promise<unknown> {
    const attempt = (start: number, end: number): Promise<DataError | undefined> =>
      this.#attempt(statement(`s.n >= ${start} AND s.n < ${end}`), checksDeferred);
    let [start, end] = [0, merge.rowCount];
    while (end - start > 1) {
      const middle = Math.floor((start + end) / 2);
      if (await attempt(start, middle)) end = middle;
      else start = middle;
    }
    const own = await attempt(start, end);
    // In a tree, a good row fails by itself if its parent comes later.
    const isCulprit = own && (!merge.sql.refersToItself || own.reason === error.reason);
    return isCulprit ? blameFor(merge.layout)(own, start) : error;
  }
}
