import { codeOf, rethrowPlainly } from '@decant/io';
import type { Database } from 'better-sqlite3';

/** Long enough for one of two processes that start together to win. */
const WAIT_MS = 100;

/** Opens a database for this process alone, or throws `whenHeld`. The system frees the lock however the process ends. */
export async function lockDatabase(path: string, whenHeld: Error): Promise<Database> {
  const { default: Sqlite } = await import('better-sqlite3');
  let database: Database | undefined;
  try {
    database = new Sqlite(path, { timeout: WAIT_MS });
    // The mode is set once the lock is held: set earlier, two could each keep a shared lock, and both lose.
    return database.exec('BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT');
  } catch (error) {
    database?.close();
    if (codeOf(error) !== 'SQLITE_BUSY') rethrowPlainly(error);
    throw whenHeld;
  }
}
