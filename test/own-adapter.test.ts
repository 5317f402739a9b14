import { randomUUID } from 'node:crypto';
import { openStore } from 'decant';
import { registerDriver } from 'decant/adapter';
import { conformanceTests } from 'decant/testkit';
import { describe, expect, test } from 'vitest';
import '../examples/json-rows.js';
import '../examples/memory-driver.ts';
import { scratch } from './helpers.ts';

describe.each([
  ['format', () => openStore(scratch()(), { format: 'rows' })],
  ['driver', () => openStore(`memory://${randomUUID()}`)],
])("the manual's %s", (_, createStore) => {
  for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'append'] })) test(name, run);
});

test('the suite fails a driver that takes an upsert for a replace, and overlooks a query', async () => {
  registerDriver({
    name: 'careless',
    accepts: ({ scheme }) => scheme === 'careless',
    async connect() {
      const { connection } = await openStore(`memory://${randomUUID()}`).endpoint.acquire();
      return {
        ...connection,
        read: (request) => connection.read({ ...request, query: undefined }),
        begin() {
          const transaction = connection.begin();
          return { ...transaction, stage: (request) => transaction.stage({ ...request, mode: 'replace' }) };
        },
      };
    },
  });
  const tests = conformanceTests({ createStore: () => openStore('careless://store'), supports: ['types'] });
  for (const start of ['upsert keeps', 'refuses a query'])
    await expect(tests.find(({ name }) => name.startsWith(start)).run()).rejects.toMatchObject({
      code: 'ERR_ASSERTION',
    });
});
