import { DataError, quote } from '@decant/core';
import type { Blame, SharedStaging, SqlColumn, Staging, Writer } from '../contracts.ts';
import { appearedMeanwhile, checkKeyIsUnique, checkUnchanged } from '../load/faults.ts';
import type { Layout } from '../load/layout.ts';
import { rethrowFromCommit, stagingName } from '../server.ts';
import { doubleQuoted, primaryKeyClause } from '../standard-sql.ts';
import { isFromServer } from './client.ts';
import { columnDefinition, commentStatements, literal, postgresDialect, waitingColumns } from './dialect.ts';
import { SharedLoad } from './parts/shared-load.ts';
import { sweep } from './parts/sweep.ts';
import { LIMIT_LOCK_WAITS, OUTPUT_SETTINGS, type PostgresSession } from './session.ts';
import { PostgresStaging } from './staging.ts';
import { sqlName } from './table-name.ts';

/** `duplicate_table`, and the `unique_violation` in the catalog that a race gives instead. */
const NAME_TAKEN = ['42P07', '23505'];

/** The weakest lock that keeps other writers from changing what a load has checked. None of them stops a reader. */
function lockFor({ request, table }: Layout): string {
  if (request.mode === 'append' && !request.key?.length) return 'ROW EXCLUSIVE';
  // Adding a child row takes a lock on its parent that only EXCLUSIVE keeps out.
  const deletes = request.mode === 'replace' || request.deleteMissing;
  return deletes && table?.references.length ? 'EXCLUSIVE' : 'SHARE ROW EXCLUSIVE';
}

/** One transaction from the first row to the commit, so a killed run leaves nothing behind. */
export class PostgresWriter implements Writer {
  readonly session: PostgresSession;
  readonly #connect: () => Promise<PostgresSession>;
  readonly #newTables = new Map<Layout, { staged: string; table: string }>();
  readonly #shared: SharedLoad[] = [];

  private constructor(session: PostgresSession, connect: () => Promise<PostgresSession>) {
    this.session = session;
    this.#connect = connect;
  }

  static async open(connect: () => Promise<PostgresSession>): Promise<PostgresWriter> {
    const session = await connect();
    try {
      await sweep(session);
      await session.run(`BEGIN ISOLATION LEVEL READ COMMITTED; ${OUTPUT_SETTINGS}`);
      await session.lookUp(`SELECT ${LIMIT_LOCK_WAITS}`);
      return new PostgresWriter(session, connect);
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Under its own name from the start, it would make anyone who creates that name wait for the whole load. */
  async stageTable(layout: Layout, blame: Blame): Promise<Staging> {
    const { schema, table } = await this.session.placeForNew(layout.dataset);
    if ((await this.session.lookUp(`SELECT 1 FROM pg_namespace WHERE nspname = ${literal(schema)}`)).length === 0) {
      await this.session.run(`CREATE SCHEMA ${doubleQuoted(schema)}`);
      layout.request.notify({ code: 'SCHEMA_CREATED', message: `The schema ${quote(schema)} is created.` });
    }
    const staged = sqlName(schema, stagingName());
    await this.session.run(`CREATE TABLE ${staged} (${layout.columns.map(columnDefinition).join(', ')})`);
    this.#newTables.set(layout, { staged, table });
    return new PostgresStaging(this.session.client, staged, layout.columns, blame);
  }

  async stageRows(columns: readonly SqlColumn[], blame: Blame): Promise<Staging> {
    const name = stagingName();
    await this.session.run(`CREATE TEMPORARY TABLE ${name} (${waitingColumns(columns)}) ON COMMIT DROP`);
    return new PostgresStaging(this.session.client, name, columns, blame);
  }

  async share(layout: Layout, staging: Staging): Promise<SharedStaging> {
    const shared = await SharedLoad.open(this.session, this.#connect, layout, staging.sql);
    this.#shared.push(shared);
    return shared;
  }

  async begin(layouts: readonly Layout[]): Promise<void> {
    for (const [layout, { staged, table }] of this.#newTables) await this.#complete(layout, staged, table);
    // In one order, so that two loads can't deadlock.
    for (const layout of layouts.filter(({ table }) => table).sort((a, b) => (a.sql < b.sql ? -1 : 1))) {
      await this.#lock(layout);
      await checkUnchanged(this.session, layout);
      for (const statement of postgresDialect.definitionOf(layout)) await this.session.run(statement);
    }
  }

  async checkDeferred(): Promise<void> {
    await this.session.run('SET CONSTRAINTS ALL IMMEDIATE');
  }

  async finish(layouts: readonly Layout[]): Promise<void> {
    for (const layout of layouts) {
      for (const { name, field, existing } of layout.columns) {
        if (existing?.sequence && !(await this.#advance(existing.sequence, layout.sql, doubleQuoted(name)))) {
          layout.notify(
            'SEQUENCE_NOT_MOVED',
            field.name,
            `has the sequence ${existing.sequence}, which this user may not move past the loaded values.`,
          );
        }
      }
    }
  }

  async commit(): Promise<void> {
    // A connection that is already lost leaves no doubt.
    await this.session.client.settle();
    await this.session.run('COMMIT').catch(rethrowFromCommit);
    await this.#close().catch(() => {});
  }

  async abort(): Promise<void> {
    // The server would otherwise finish the statement, and hold its locks until then.
    if (this.session.client.isBusy) await this.session.interrupt().catch(() => {});
    await this.#close();
  }

  async #close(): Promise<void> {
    await this.session.close();
    for (const shared of this.#shared.splice(0)) await shared.remove();
  }

  async #lock(layout: Layout): Promise<void> {
    const mode = lockFor(layout);
    // A user who may only insert may not keep other writers out.
    const [[mayLock]] = await this.session.lookUp(
      `SELECT has_table_privilege(to_regclass(${literal(layout.sql)}), 'UPDATE, DELETE, TRUNCATE')`,
    );
    if (mayLock === 't') await this.session.run(`LOCK TABLE ${layout.sql} IN ${mode} MODE`);
  }

  async #complete(layout: Layout, staged: string, table: string): Promise<void> {
    const { session } = this;
    await session.client.settle();
    await session.run(`ALTER TABLE ${staged} RENAME TO ${doubleQuoted(table)}`).catch(async (error: Error) => {
      throw isFromServer(error.cause) && NAME_TAKEN.includes(error.cause.code ?? '')
        ? appearedMeanwhile(layout)
        : error;
    });
    for (const statement of commentStatements(layout)) await session.run(statement);
    if (layout.key.length === 0) return;
    // Building the index now is much faster than keeping it up row by row.
    await session.run('SAVEPOINT decant_key');
    await session
      .run(`ALTER TABLE ${layout.sql} ADD ${primaryKeyClause(postgresDialect, layout.key)}`)
      .catch(async (error) => {
        if (!(error instanceof DataError)) throw error;
        await session.run('ROLLBACK TO SAVEPOINT decant_key');
        const key = layout.key.map((_, index) => `k${index}`);
        const values = layout.key.map(({ name }) => doubleQuoted(name)).join(', ');
        // COPY fills a new table in order.
        const from = `(SELECT row_number() OVER (ORDER BY ctid) - 1, ${values} FROM ${layout.sql}) s(n, ${key.join(', ')})`;
        await checkKeyIsUnique(session, layout, { from, key, row: 'n' });
        throw error;
      });
    await session.run('RELEASE SAVEPOINT decant_key');
  }

  /** Moves a sequence past a column's values, never back. Says whether the user may. */
  async #advance(sequence: string, table: string, column: string): Promise<boolean> {
    const name = `${literal(sequence)}::regclass`;
    const [[isAllowed, isAscending]] = await this.session.lookUp(
      `SELECT has_sequence_privilege(seqrelid, 'SELECT') AND has_sequence_privilege(seqrelid, 'UPDATE')
         AND has_table_privilege(${literal(table)}, 'SELECT'), seqincrement > 0
       FROM pg_sequence WHERE seqrelid = ${name}`,
    );
    if (isAllowed !== 't') return false;
    const [furthest, reaches] = isAscending === 't' ? ['MAX', '>='] : ['MIN', '<='];
    await this.session.run(
      `SELECT setval(${name}, t.value::bigint) FROM ${sequence} s, pg_sequence p,
         (SELECT ${furthest}(${column}) AS value FROM ${table}) t
       WHERE p.seqrelid = ${name} AND t.value ${reaches} s.last_value AND t.value BETWEEN p.seqmin AND p.seqmax`,
    );
    return true;
  }
}
