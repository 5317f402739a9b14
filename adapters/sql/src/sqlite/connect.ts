import { existsSync } from 'node:fs';
import type { Connection } from '@decant/core';
import { realPathOf } from '@decant/io';
import { SqlConnection } from '../connection.ts';
import { sqliteDialect } from './dialect.ts';
import { openFile } from './file.ts';
import { SqliteSession } from './session.ts';
import { SqliteWriter } from './writer.ts';

export async function connectSqlite(address: string): Promise<Connection> {
  const path = await realPathOf(address);
  return new SqlConnection({
    dialect: sqliteDialect,
    identity: `sqlite:${path}`,
    readersBlockWriters: true,
    // A file that isn't there yet is an empty database.
    openSession: async (create) =>
      new SqliteSession(await openFile(create || existsSync(path) ? path : ':memory:', { create })),
    openWriter: () => SqliteWriter.open(path),
  });
}
