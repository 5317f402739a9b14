import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { quote, RunError } from '@decant/core';
import { rethrowPlainly } from '@decant/io';
import { lockDatabase } from '@decant/pipeline';
import type { Database } from 'better-sqlite3';

/** The server's folder and its database, which one process holds at a time. */
export class State {
  readonly folder: string;
  readonly database: Database;

  private constructor(folder: string, database: Database) {
    this.folder = folder;
    this.database = database;
  }

  static async open(path: string): Promise<State> {
    const folder = resolve(path);
    const inUse = new RunError('INVALID_STATE', 'Another server is using this state folder.', {
      dataset: folder,
      hint: 'Stop it, or give another folder with --state.',
    });
    let database: Database | undefined;
    try {
      if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
      const file = join(folder, 'service.db');
      // A folder that was there already may be open to other users. SQLite gives its journal the same mode.
      if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
      database = await lockDatabase(file, inUse);
      database.exec(`
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
        CREATE TABLE IF NOT EXISTS versions (owner TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT`);
      return new State(folder, database);
    } catch (error) {
      database?.close();
      return rethrowPlainly(error);
    }
  }

  /** Brings one owner's tables up to date. Each migration is SQL that runs once, so a released one is never edited. */
  migrate(owner: string, migrations: readonly string[]): void {
    const { database } = this;
    const done = database.prepare<[string], number>('SELECT version FROM versions WHERE owner = ?').pluck().get(owner);
    if (done !== undefined && done > migrations.length) {
      throw new RunError('UNSUPPORTED', `A later release of Decant wrote the tables of ${quote(owner)}.`, {
        dataset: this.folder,
        hint: 'Upgrade Decant, or give another folder with --state.',
      });
    }
    this.atomically(() => {
      for (const migration of migrations.slice(done)) database.exec(migration);
      database.prepare('REPLACE INTO versions VALUES (?, ?)').run(owner, migrations.length);
    });
  }

  /** One transaction, or a savepoint inside another. */
  atomically<T>(work: () => T): T {
    return this.database.transaction(work)();
  }

  /** A folder inside the state folder, made if need be. */
  subfolder(name: string): string {
    const path = join(this.folder, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  close(): void {
    this.database.close();
  }
}
