import { existsSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { type Connection, type Driver, RunError } from '@decant/core';
import { realPathOf } from '@decant/io';
import { SqlConnection } from '../connection.ts';
import { sqliteDialect } from './dialect.ts';
import { openFile } from './file.ts';
import { SqliteSession } from './session.ts';
import { SqliteWriter } from './writer.ts';

const EXTENSIONS = ['.db', '.sqlite', '.sqlite3'];
const MAGIC = Buffer.from('SQLite format 3\0');

async function startsWithMagic(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(MAGIC.length), 0, MAGIC.length, 0).finally(() => file.close());
  return buffer.equals(MAGIC);
}

export async function connectSqlite(address: string): Promise<Connection> {
  const path = await realPathOf(address);
  return new SqlConnection({
    dialect: sqliteDialect,
    identity: `sqlite:${path}`,
    // A file that isn't there yet is an empty database.
    openSession: async () => new SqliteSession(await openFile(existsSync(path) ? path : ':memory:')),
    openWriter: () => SqliteWriter.open(path),
  });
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
    return stats !== undefined && startsWithMagic(address).catch(() => false);
  },
  async connect({ address }) {
    if (address === '-') throw new RunError('UNSUPPORTED', "A SQLite database is a file, and can't go through a pipe.");
    return connectSqlite(address);
  },
};
