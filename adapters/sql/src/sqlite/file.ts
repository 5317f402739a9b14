import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { DataError, DecantError, messageOf, NO_ROOM, publishSql, RunError } from '@decant/core';
import { codeOf } from '@decant/io';
import type BetterSqlite from 'better-sqlite3';

export type Handle = BetterSqlite.Database;

const LOCK_PATIENCE_MS = 30_000;
const LOCK_RETRY_MS = 20;
/** In KiB. */
const CACHE_SIZE = 8192;

const REASONS: Readonly<Record<string, string>> = {
  SQLITE_NOTADB: 'It is not a SQLite database.',
  ...NO_ROOM,
  SQLITE_BUSY: `Another connection has kept the database locked for ${LOCK_PATIENCE_MS / 1000} seconds.`,
};

export function translated(error: unknown): DecantError {
  if (error instanceof DecantError) return error;
  const code = codeOf(error) ?? '';
  const reason = REASONS[code] ?? `${messageOf(error).replace(/\.$/, '')}.`;
  if (code.startsWith('SQLITE_CONSTRAINT')) return new DataError('CONSTRAINT_VIOLATED', reason, { cause: error });
  if (code === 'SQLITE_MISMATCH' || code === 'SQLITE_TOOBIG')
    return new DataError('BAD_VALUE', reason, { cause: error });
  return new RunError('STORE_FAILED', reason, { cause: error });
}

/** Waits for locks here, not in SQLite, which would block the very process that may be holding them. */
export async function patiently<T>(work: () => T): Promise<T> {
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; ; await setTimeout(LOCK_RETRY_MS)) {
    try {
      return work();
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw translated(error);
    }
  }
}

/** Runs statements that change a table, and publishes them. */
export function runScript(handle: Handle, sql: string): void {
  publishSql('SQLite', sql);
  handle.exec(sql);
}

const inodes = new WeakMap<Handle, bigint | undefined>();

/** Of its file, just before it was opened. */
export function inodeOf(handle: Handle): bigint | undefined {
  return inodes.get(handle);
}

/** Fails if it is no database. Never read-only: such a connection can't roll back what a killed writer left. */
export async function openFile(path: string, { create = false } = {}): Promise<Handle> {
  const { default: Sqlite } = await import('better-sqlite3');
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  const handle = await patiently(() => new Sqlite(path, { timeout: 0, fileMustExist: !create }));
  inodes.set(handle, stats?.ino);
  await patiently(() => handle.pragma(`cache_size = -${CACHE_SIZE}`)).catch((error) => {
    handle.close();
    throw error;
  });
  return handle;
}
