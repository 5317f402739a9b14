import assert from 'node:assert/strict';
import { DecantError, type Field, namesOf, range } from '@decant/core';
import { assertFails, assertRows, read, write } from './assertions.ts';
import type { Case } from './case.ts';

const fields: readonly Field[] = [
  { name: 'id', type: 'integer' },
  { name: 'day', type: 'date' },
];

export const STORE_CASES: readonly Case[] = [
  {
    name: 'creates, lists and destroys datasets',
    async run(store) {
      const odd = `order "items" ü?`;
      assert.deepEqual(await store.datasetNames(), []);
      await store.createDataset('plain', fields);
      await assertRows(await store.createDataset(odd, fields), []);
      assert.deepEqual((await store.datasetNames()).sort(), [odd, 'plain']);
      await assertFails(store.createDataset('plain', fields), 'ALREADY_EXISTS');
      await store.destroyDataset(odd);
      assert.deepEqual([await store.hasDataset('plain'), await store.hasDataset(odd)], [true, false]);
      await assertFails(store.destroyDataset(odd), 'NOT_FOUND');
      await assertFails(read(store.dataset(odd)), 'NOT_FOUND', /plain/);
    },
  },
  {
    name: 'reads fields, and truncates',
    async run(store, has) {
      const dataset = store.dataset('t');
      await write(dataset, [[1, '2024-01-31']], { fields });
      const typesNow = async (): Promise<string[]> =>
        (await dataset.readFields()).map(({ name, type }) => `${name} ${type}`);
      assert.deepEqual(await typesNow(), ['id integer', 'day date']);
      await dataset.truncate();
      await assertRows(dataset, []);
      if (has('types')) assert.deepEqual(await typesNow(), ['id integer', 'day date']);
    },
  },
  {
    name: "refuses a query that it can't run, and doesn't give every row instead",
    async run(store) {
      await write(store.dataset('t'), [[1, '2024-01-31']], { fields });
      await assert.rejects(read(store.dataset('t'), { query: 'no such query' }), DecantError);
    },
  },
  {
    name: 'selects and limits',
    async run(store) {
      await write(
        store.dataset('t'),
        range(0, 50).map((id) => [id, '2024-01-31']),
        { fields },
      );
      const back = await read(store.dataset('t'), { select: ['day'], limit: 3 });
      assert.deepEqual(namesOf(back.fields), ['day']);
      assert.deepEqual(back.rows, [['2024-01-31'], ['2024-01-31'], ['2024-01-31']]);
      await assertFails(read(store.dataset('t'), { select: ['nope'] }), 'UNKNOWN_FIELD');
    },
  },
  {
    name: 'can be written after a reader has stopped early',
    async run(store) {
      const dataset = store.dataset('t');
      await write(
        dataset,
        range(0, 20_000).map((id) => [id, null]),
        { fields },
      );
      for await (const _ of dataset.source().rows()) break;
      await write(dataset, [[1, '2024-01-31']], { fields, mode: 'replace' });
      await assertRows(dataset, [[1, '2024-01-31']]);
    },
  },
  {
    name: 'writes two datasets while it reads a third',
    async run(store) {
      const rows = range(0, 10_000).map((id) => [id, '2024-01-31']);
      await write(store.dataset('a'), rows, { fields });
      const outputs = ['b', 'c'].map((name) => store.dataset(name).target({ fields }));
      for await (const row of store.dataset('a').source().rows())
        for (const output of outputs) await output.append(row);
      for (const output of outputs.reverse()) await output.commit();
      await assertRows(store.dataset('b'), rows);
      await assertRows(store.dataset('c'), rows);
    },
  },
];
