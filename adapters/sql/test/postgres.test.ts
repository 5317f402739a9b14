import { conformanceTests } from '@decant/testkit';
import { openStore } from 'decant';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { startPostgres } from '../../../test/servers/postgres.ts';
import { lacks, type TestServer } from '../../../test/servers/server.ts';

describe.skipIf(lacks('postgres'))('PostgreSQL', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startPostgres();
  }, 90_000);
  afterAll(() => server?.stop());
  const createStore = async () => openStore(await server.createDatabase());
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'keys', 'append', 'upsert'] })) {
    test(name, run);
  }
});
