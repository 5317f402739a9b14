import { conformanceTests } from '@decant/testkit';
import { copy, fromRecords } from 'decant';
import knex from 'knex';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { fromKnex } from '../src/index.ts';
import { numbers } from './database.ts';

function instanceOn(filename: string) {
  const instance = knex({ client: 'better-sqlite3', connection: { filename }, useNullAsDefault: true });
  onTestFinished(() => instance.destroy());
  return instance;
}

test('a knex instance on a SQLite file gets the full adapter', async () => {
  const instance = instanceOn(scratch()('app.db'));
  await copy(fromRecords([{ 'a.b': 1 }]), fromKnex(instance).dataset('t').target());
  expect(await instance.raw('SELECT * FROM t')).toEqual([{ 'a.b': 1 }]);
});

test('anything else is refused', () => {
  expect(() => fromKnex({} as never)).toThrow(/needs a knex instance/);
});

// A database in memory can be reached only through knex's one connection.
describe('the plain path', () => {
  const createStore = () => fromKnex(instanceOn(':memory:'));
  for (const { name, run } of conformanceTests({ createStore, supports: ['append', 'upsert'] })) {
    // These two use names that the plain path refuses.
    if (!/awkward field names|creates, lists/.test(name)) test(name, run);
  }

  test('creates, lists and destroys tables', async () => {
    const store = createStore();
    for (const name of ['b', 'a "ü"']) await store.createDataset(name, [{ name: 'id', type: 'integer' }]);
    await store.destroyDataset('b');
    expect(await store.datasetNames()).toEqual(['a "ü"']);
  });

  test('refuses a name that knex would change', async () => {
    await expect(copy(fromRecords([{ 'a.b': 1 }]), createStore().dataset('t').target())).rejects.toThrow(
      /knex would change/,
    );
  });

  test('names the row that breaks a constraint, and keeps the old rows', async () => {
    const instance = instanceOn(':memory:');
    await instance.raw('CREATE TABLE t (id INTEGER CHECK (id <> 900))');
    await instance('t').insert({ id: 1 });
    const records = numbers(1000).map((id) => ({ id }));
    await expect(
      copy(fromRecords(records), fromKnex(instance).dataset('t').target({ mode: 'replace' })),
    ).rejects.toThrow(/row 900.*CHECK/);
    expect(await instance('t')).toEqual([{ id: 1 }]);
  });

  test('reads a double in a decimal column with its own digits', async () => {
    const instance = instanceOn(':memory:');
    await instance.raw('CREATE TABLE t (n DECIMAL)');
    await instance.raw('INSERT INTO t VALUES (1 / 3.0), (2)');
    expect((await readAll(fromKnex(instance).dataset('t').source())).rows).toEqual([[1 / 3], [2]]);
  });

  test('never cascades', async () => {
    const instance = instanceOn(':memory:');
    await instance.raw('CREATE TABLE t (id INTEGER PRIMARY KEY)');
    await instance.raw('CREATE TABLE child (t REFERENCES t ON DELETE CASCADE)');
    await expect(
      copy(fromRecords([{ id: 1 }]), fromKnex(instance).dataset('t').target({ mode: 'replace' })),
    ).rejects.toThrow(/another table/);
  });

  test('runs a query, and refuses a number that may have been rounded', async () => {
    const read = (query: string, parameters: string[] = []) =>
      readAll(createStore().dataset('q').source({ query, parameters }));
    expect((await read('SELECT 1 AS n, ? AS name', ["it's"])).rows).toEqual([[1, "it's"]]);
    await expect(read('SELECT 9007199254740993 AS n')).rejects.toThrow(/Cast the column/);
  });
});
