import { PartialCommitError } from '@decant/core';
import type { Blame, SqlColumn, Staging, Writer } from '../contracts.ts';
import { appearedMeanwhile, checkUnchanged } from '../load/faults.ts';
import type { Layout } from '../load/layout.ts';
import { ROW_NUMBER } from '../load/merge-sql.ts';
import { rethrowFromCommit, stagingName } from '../server.ts';
import { isStaging, tableNames } from './catalog.ts';
import { errorNumberOf } from './client.ts';
import { backQuoted } from './literals.ts';
import type { MysqlSession } from './session.ts';
import { MysqlStaging } from './staging.ts';
import { partsOf } from './types.ts';

const TABLE_EXISTS = 1050;
/** Without NO_AUTO_VALUE_ON_ZERO, the id 0 would be given another number. Grouping compares only `max_sort_length` bytes. */
const SETTINGS = `SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
  max_sort_length = 4096, foreign_key_checks = 1, unique_checks = 1, autocommit = 0`;

/** A run holds a lock under the name of each of its staging tables, and the server frees it if the run dies. */
async function dropLeftovers(session: MysqlSession): Promise<void> {
  for (const name of (await tableNames(session.client)).filter(isStaging)) {
    const [[isFree]] = await session.lookUp(`SELECT IS_FREE_LOCK('${name}')`);
    // It may be another user's, which this one has no right to drop.
    if (Number(isFree) === 1) await session.run(`DROP TABLE IF EXISTS ${name}`).catch(() => {});
  }
}

/**
 * DDL commits, so all of it comes first. Rows for existing tables then go in as one transaction, and new tables, which
 * were filled under other names, get their own in one RENAME.
 */
export class MysqlWriter implements Writer {
  readonly session: MysqlSession;
  readonly #connect: () => Promise<MysqlSession>;
  readonly #packetBytes: number;
  readonly #newTables = new Map<Layout, string>();
  readonly #altered: Layout[] = [];
  #existing: readonly Layout[] = [];

  private constructor(session: MysqlSession, connect: () => Promise<MysqlSession>, packetBytes: number) {
    this.session = session;
    this.#connect = connect;
    this.#packetBytes = packetBytes;
  }

  static async open(connect: () => Promise<MysqlSession>): Promise<MysqlWriter> {
    const session = await connect();
    try {
      await session.lookUp(SETTINGS);
      // It refuses a table of some 200 texts for what a row might need. Without it, only a row too large fails.
      await session.lookUp('SET innodb_strict_mode = 0').catch(() => {});
      await dropLeftovers(session);
      const [[packetBytes]] = await session.lookUp('SELECT @@max_allowed_packet');
      return new MysqlWriter(session, connect, Number(packetBytes));
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  async stageTable(layout: Layout, blame: Blame): Promise<Staging> {
    const { session } = this;
    const { columns, key } = layout;
    const sql = stagingName();
    await session.lookUp(`SELECT GET_LOCK('${sql}', 0)`);
    this.#newTables.set(layout, sql);
    await session.run(session.dialect.tableDefinition(sql, columns, key));
    const definitionOf = (column: SqlColumn): string => session.dialect.columnDefinition(column);
    return new MysqlStaging(session, { sql, columns, definitionOf }, this.#packetBytes, blame);
  }

  async stageRows(columns: readonly SqlColumn[], blame: Blame): Promise<Staging> {
    const { session } = this;
    const sql = stagingName();
    // NULL is spelt out, for an old server gives a TIMESTAMP a default of its own.
    const definitionOf = (column: SqlColumn): string =>
      `${column.name} ${session.dialect.fullType(column)} ${column === ROW_NUMBER ? 'PRIMARY KEY' : 'NULL'}`;
    await session.run(
      `CREATE TEMPORARY TABLE ${sql} (${columns.map(definitionOf).join(', ')}) ENGINE = InnoDB ROW_FORMAT = DYNAMIC`,
    );
    return new MysqlStaging(session, { sql, columns, definitionOf }, this.#packetBytes, blame);
  }

  async begin(layouts: readonly Layout[]): Promise<void> {
    const { session } = this;
    // The staged rows are still out of sight, and the tables must be looked at afresh.
    await session.run('COMMIT');
    for (const layout of layouts) await checkUnchanged(session, layout);
    this.#existing = layouts.filter(({ table }) => table);
    for (const layout of this.#existing) {
      for (const statement of session.dialect.definitionOf(layout)) await session.run(statement);
      if (layout.added.length > 0) this.#altered.push(layout);
    }
    // Defaults and triggers read the clock in the server's zone, unless instants are loaded, which need UTC.
    const hasInstants = this.#existing.some(({ columns }) =>
      columns.some(({ type }) => partsOf(type).name === 'timestamp'),
    );
    if (!hasInstants) await session.lookUp('SET time_zone = DEFAULT');
    await session.run('START TRANSACTION');
  }

  /** MySQL has no deferred constraints. */
  async checkDeferred(): Promise<void> {}

  async commit(): Promise<void> {
    const { session } = this;
    await session.client.settle();
    // From here on the added columns may hold committed values.
    this.#altered.length = 0;
    await session.run('COMMIT').catch(rethrowFromCommit);
    try {
      await this.#publishNewTables();
    } catch (error) {
      if (this.#existing.length === 0) throw error;
      const namesOf = (layouts: Iterable<Layout>): string[] => Array.from(layouts, ({ dataset }) => dataset);
      throw new PartialCommitError(namesOf(this.#existing), namesOf(this.#newTables.keys()), error);
    }
    await session.close().catch(() => {});
  }

  async abort(): Promise<void> {
    const { client } = this.session;
    const cleanUp = [
      ...Array.from(this.#newTables.values(), (name) => `DROP TABLE IF EXISTS ${name}`),
      ...this.#altered.map(
        ({ sql, added }) =>
          `ALTER TABLE ${sql} ${added.map(({ name }) => `DROP COLUMN ${backQuoted(name)}`).join(', ')}`,
      ),
    ];
    // The server would otherwise finish the statement, and hold its locks until then.
    const kill = client.isOpen && client.isBusy ? `KILL ${client.threadId}` : undefined;
    await client.close();
    if (!kill && cleanUp.length === 0) return;
    const other = await this.#connect();
    for (const statement of kill ? [kill, ...cleanUp] : cleanUp) await other.run(statement).catch(() => {});
    await other.close();
  }

  async #publishNewTables(): Promise<void> {
    const renames = Array.from(this.#newTables, ([{ sql }, staged]) => `${staged} TO ${sql}`);
    if (renames.length === 0) return;
    await this.session.run(`RENAME TABLE ${renames.join(', ')}`).catch((error) => {
      if (errorNumberOf(error) === TABLE_EXISTS) throw appearedMeanwhile([...this.#newTables.keys()][0]);
      rethrowFromCommit(error);
    });
  }
}
