import { describe } from 'vitest';
import { lacks } from '../servers/server.ts';
import { changedSource } from './changed-source.ts';
import { droppedConnection } from './dropped-connection.ts';
import { useBigQueryStore, useMongo, useMysql, usePostgres, useS3, useSheetsStore } from './remote-stores.ts';
import { rivalWriter } from './rival-writer.ts';
import { stoppedReader } from './stopped-reader.ts';
import { stoppedWriter } from './stopped-writer.ts';
import { TIME_LIMIT } from './trial.ts';

for (const [name, useStore, program] of [
  ['PostgreSQL', usePostgres, 'postgres'],
  ['MySQL', useMysql, 'mysqld'],
  ['MongoDB without transactions', () => useMongo(false), 'mongod'],
  ['MongoDB with transactions', () => useMongo(true), 'mongod'],
  ['S3', useS3, 'weed'],
  ['Google Sheets', useSheetsStore],
  ['BigQuery', useBigQueryStore],
] as const) {
  describe.skipIf(program && lacks(program))(name, TIME_LIMIT, () => {
    const store = useStore();
    for (const faults of [stoppedWriter, droppedConnection, rivalWriter, changedSource, stoppedReader]) faults(store);
  });
}
