import { join } from 'node:path';
import { RunError } from '@decant/core';
import { codeOf, rethrowPlainly } from '@decant/io';
import type { Database } from 'better-sqlite3';
import { RECORDS } from './manifest.ts';

/** Long enough for one of two runs that start together to win. */
const WAIT_MS = 100;

/** Opens a working folder's database for this run alone. The system frees its lock however the process ends. */
export async function lockFolder(folder: string): Promise<Database> {
  const { default: Sqlite } = await import('better-sqlite3');
  const database = new Sqlite(join(folder, RECORDS, 'state-1.db'), { timeout: WAIT_MS });
  try {
    // The mode is set once the lock is held: set earlier, two runs could each keep a shared lock, and both lose.
    return database.exec('BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT');
  } catch (error) {
    database.close();
    if (codeOf(error) !== 'SQLITE_BUSY') rethrowPlainly(error);
    throw new RunError('INVALID_STATE', 'Another run is using this working folder.', {
      dataset: folder,
      hint: 'Wait for it to end, or use another folder.',
    });
  }
}
