import { stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { type Driver, formatForExtension, RunError } from '@decant/core';
import { codeOf } from '@decant/io';
import { openFile } from './file.ts';

const EXTENSIONS = ['.db', '.sqlite', '.sqlite3'];
const SMALLEST_PAGE = 512;

/** SQLite itself is asked. Closing any other handle on the file would drop the locks that this process has on it. */
async function isDatabase(path: string, size: number): Promise<boolean> {
  if (size === 0 || size % SMALLEST_PAGE !== 0 || formatForExtension(extname(path))) return false;
  try {
    (await openFile(path)).close();
    return true;
  } catch (error) {
    return codeOf((error as Error).cause)?.startsWith('SQLITE_BUSY') ?? false;
  }
}

export const sqliteDriver: Driver = {
  name: 'sqlite',
  async accepts({ scheme, address }, format) {
    if (scheme !== undefined) return false;
    if (format !== undefined) return format.toLowerCase() === 'sqlite';
    const stats = await stat(address).catch(() => undefined);
    // Looking into a pipe would take its first bytes away.
    if (stats && !stats.isFile()) return false;
    if (EXTENSIONS.includes(extname(address).toLowerCase())) return true;
    return stats !== undefined && isDatabase(address, stats.size);
  },
  async connect({ address }) {
    if (address === '-') throw new RunError('UNSUPPORTED', "A SQLite database is a file, and can't go through a pipe.");
    return (await import('./connect.ts')).connectSqlite(address);
  },
};
