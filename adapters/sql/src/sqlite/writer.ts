import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { DataError, DecantError, RunError } from '@decant/core';
import { publish, rethrowPlainly, syncToDisk, temporaryPathBeside } from '@decant/io';
import type { Blame, SqlColumn, Staging, Writer } from '../contracts.ts';
import { checkUnchanged } from '../load/faults.ts';
import type { Layout } from '../load/layout.ts';
import { singleQuoted } from '../standard-sql.ts';
import { alignTimeKeys } from './align-keys.ts';
import { STAGING_PRAGMAS } from './bulk-sql.ts';
import { schemaEntry } from './catalog.ts';
import { hasKeywords } from './definition.ts';
import { sqliteDialect, tableDefinition } from './dialect.ts';
import { openFile, patiently } from './file.ts';
import { rebuildWidened } from './rebuild.ts';
import { SqliteSession } from './session.ts';
import { SqliteStaging } from './staging.ts';
import { StagingFile } from './staging-file.ts';

/** ATTACH needs both files in one encoding. */
async function encodingOf(path: string): Promise<string> {
  if (!existsSync(path)) return 'UTF-8';
  const handle = await openFile(path);
  return patiently(() => String(handle.pragma('encoding', { simple: true }))).finally(() => handle.close());
}

/**
 * Stages rows in a database file of its own, beside the target, so that the target is not locked while they arrive.
 * That file then becomes the target, if there is none, or is attached to it.
 */
export class SqliteWriter implements Writer {
  readonly #path: string;
  readonly #temporary: string;
  /** On the staging file until `begin`, and then on the target. */
  #current: SqliteSession;
  readonly #file: StagingFile;
  #stagingCount = 0;
  #layouts: readonly Layout[] = [];
  #becomesTarget = false;
  #overridesConflicts = false;
  /** For each table whose foreign keys SQLite won't check at once, how many rows broke them before the load. */
  readonly #oldViolations = new Map<string, number>();
  #isAborted = false;

  readonly session: Writer['session'] = {
    rows: (sql) => this.#file.own().then(() => this.#current.rows(sql)),
    run: async (sql) => {
      // Lets a signal in between statements, each of which blocks.
      await new Promise(setImmediate);
      await this.#file.own();
      return this.#current.run(this.#overridesConflicts ? sql.replace(/^(INSERT|UPDATE) /, '$1 OR ABORT ') : sql);
    },
  };

  private constructor(path: string, temporary: string, staging: SqliteSession) {
    this.#path = path;
    this.#temporary = temporary;
    this.#current = staging;
    this.#file = new StagingFile(staging.handle);
  }

  static async open(path: string): Promise<SqliteWriter> {
    const encoding = await encodingOf(path);
    const temporary = await temporaryPathBeside(path);
    // Rows for a private database must not be readable while they wait.
    await writeFile(temporary, '', { flag: 'wx', mode: existsSync(path) ? 0o600 : 0o644 }).catch(rethrowPlainly);
    try {
      const handle = await openFile(temporary);
      // Large pages are a tenth faster to fill.
      handle.exec(`PRAGMA encoding = ${singleQuoted(encoding)}; PRAGMA page_size = 16384; ${STAGING_PRAGMAS}; BEGIN`);
      return new SqliteWriter(path, temporary, new SqliteSession(handle));
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    }
  }

  async stageTable(layout: Layout, blame: Blame): Promise<Staging> {
    const create = (columns: readonly SqlColumn[]): string => tableDefinition(layout.sql, columns, layout.key);
    const handle = await this.#file.own();
    return patiently(() => new SqliteStaging(this.#file, handle, layout.sql, layout.columns, create, blame));
  }

  async stageRows(columns: readonly SqlColumn[], blame: Blame): Promise<Staging> {
    const name = `decant_staged_${++this.#stagingCount}`;
    // With the target's affinity and collation, keys compare alike in both, and an index can be used.
    const create = (staged: readonly SqlColumn[]): string =>
      `CREATE TABLE ${name} (${staged.map((column) => `${column.name} ${column.type}${column.collation ?? ''}`).join(', ')})`;
    const handle = await this.#file.own();
    return patiently(() => new SqliteStaging(this.#file, handle, name, columns, create, blame));
  }

  async begin(layouts: readonly Layout[]): Promise<void> {
    this.#layouts = layouts;
    await this.#file.own();
    await this.#file.close();
    await this.#current.run('COMMIT');
    await this.#current.close();
    // SQLite would play a journal that was left behind back into the new file.
    const isVacant = ['', '-journal', '-wal'].every((suffix) => !existsSync(this.#path + suffix));
    this.#becomesTarget = isVacant && this.#stagingCount === 0;
    if (this.#becomesTarget) await syncToDisk(this.#temporary).catch(rethrowPlainly);
    else await this.#beginInTarget();
  }

  async alignKeys(layout: Layout, staged: string): Promise<void> {
    await this.#file.own();
    return patiently(() => alignTimeKeys(this.#current.handle, layout, staged));
  }

  async checkDeferred(): Promise<void> {
    for (const [table, before] of this.#oldViolations) {
      if ((await this.#violationsIn(table)) > before) {
        throw new DataError('CONSTRAINT_VIOLATED', 'FOREIGN KEY constraint failed.');
      }
    }
  }

  async commit(): Promise<void> {
    if (this.#becomesTarget) {
      try {
        return await publish(this.#temporary, this.#path, { replace: false });
      } catch (error) {
        if (!(error instanceof DecantError) || error.code !== 'ALREADY_EXISTS') throw error;
        // Another load has created the database, which need not have these tables.
        await this.#beginInTarget();
      }
    }
    await this.#current.run('COMMIT');
    await this.abort().catch(() => {});
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    await this.#file.close();
    await this.#current.close();
    await rm(this.#temporary, { force: true });
  }

  async #beginInTarget(): Promise<void> {
    const handle = await openFile(this.#path, { create: true });
    const session = new SqliteSession(handle);
    this.#current = session;
    if (this.#isAborted) {
      await session.close();
      throw new RunError('ABORTED', 'The load has been aborted.');
    }
    const rebuilds = this.#layouts.some(({ widened }) => widened.length > 0);
    await session.set(`foreign_keys = ${rebuilds ? 'OFF' : 'ON'}`);
    await session.set('main.synchronous = FULL');
    await session.run(`ATTACH ${singleQuoted(this.#temporary)} AS staging`);
    await session.set('staging.journal_mode = MEMORY');
    // With less than the exclusive lock, a reader could still make the commit fail.
    await session.run('BEGIN EXCLUSIVE');
    for (const layout of this.#layouts) {
      await checkUnchanged(session, layout);
      const definition = schemaEntry(handle, layout.dataset)?.sql ?? '';
      // A constraint may be declared to skip or overwrite the rows that break it.
      this.#overridesConflicts ||= hasKeywords(definition, 'ON CONFLICT');
      if (layout.table && (rebuilds || hasKeywords(definition, 'INITIALLY DEFERRED'))) {
        this.#oldViolations.set(layout.dataset, await this.#violationsIn(layout.dataset));
      }
      await patiently(() => rebuildWidened(handle, layout));
      for (const statement of sqliteDialect.definitionOf(layout)) await session.run(statement);
      if (!layout.table) await session.run(`INSERT INTO main.${layout.sql} SELECT * FROM staging.${layout.sql}`);
    }
  }

  async #violationsIn(table: string): Promise<number> {
    const [[count]] = await this.#current.lookUp(`SELECT COUNT(*) FROM pragma_foreign_key_check(?, 'main')`, [table]);
    return Number(count);
  }
}
