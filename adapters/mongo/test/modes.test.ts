import { range, selectFields } from '@decant/core';
import { copy, fromRecords, target } from 'decant';
import { Decimal128, Double, Long, ObjectId, UUID } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { DEPLOYMENTS, useMongo } from './helpers.ts';

const VALIDATOR = { $jsonSchema: { properties: { n: { bsonType: 'int', maximum: 100 } } } };

describe.skipIf(lacks('mongod')).each(DEPLOYMENTS)('MongoDB, $name', ({ replicaSet }) => {
  const newDatabase = useMongo({ replicaSet });

  describe('replace', () => {
    test('keeps indexes, the validator, the collation and views', async () => {
      const { url, db, insert, documents } = await newDatabase();
      const collection = await db.createCollection('t', {
        validator: VALIDATOR,
        collation: { locale: 'fr', strength: 2 },
      });
      await collection.createIndexes([
        { key: { name: 1 }, unique: true, partialFilterExpression: { n: { $gt: 0 } } },
        { key: { n: -1, name: 1 }, collation: { locale: 'simple' } },
        { key: { name: 'text' }, collation: { locale: 'simple' } },
        { key: { at: 1 }, expireAfterSeconds: 60 },
      ]);
      await db.createCollection('view', { viewOn: 't', pipeline: [] });
      await insert('t', [{ n: 1, name: 'old' }]);
      const definition = async () => [
        await collection.options(),
        (await collection.indexes()).sort((a, b) => String(a.name).localeCompare(String(b.name))),
      ];
      const before = await definition();
      await copy(fromRecords([{ n: 2, name: 'new' }]), `${url}#t`, { mode: 'replace' });
      expect(await definition()).toEqual(before);
      expect(await documents('view')).toEqual([{ n: 2, name: 'new' }]);
      expect(await db.collection('_decant.fields').countDocuments()).toBe(1);
    });

    test('a reader sees all the old rows or all the new', async () => {
      const { url, db, insert } = await newDatabase();
      await insert(
        't',
        range(0, 100).map((n) => ({ n })),
      );
      const counts = new Set<number>();
      let isDone = false;
      const loading = copy(fromRecords(range(0, 20_000).map((n) => ({ n }))), `${url}#t`, { mode: 'replace' }).finally(
        () => {
          isDone = true;
        },
      );
      // The rename ends a query that is under way, which is an error and not a wrong answer.
      const count = () =>
        db
          .collection('t')
          .countDocuments()
          .then(
            (found) => counts.add(found),
            (error) => expect(error.codeName).toBe('QueryPlanKilled'),
          );
      while (!isDone) await count();
      await loading;
      await count();
      expect([...counts]).toEqual([100, 20_000]);
    });

    test('refuses what it cannot write all or nothing', async () => {
      const { url, db } = await newDatabase();
      await db.createCollection('capped', { capped: true, size: 4096 });
      await db.createCollection('series', { timeseries: { timeField: 'at' } });
      await db.createCollection('view', { viewOn: 'capped', pipeline: [] });
      for (const name of ['capped', 'series', 'view']) {
        await expect(copy(fromRecords([{ n: 1 }]), `${url}#${name}`, { mode: 'replace' })).rejects.toMatchObject({
          code: 'UNSUPPORTED',
        });
      }
      for (const name of ['_decant.runs', 'é'.repeat(128)])
        await expect(copy(fromRecords([{ n: 1 }]), `${url}#${name}`)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
    });
  });

  describe('a collection that an application made', () => {
    const document = {
      _id: new ObjectId(),
      guid: new UUID(),
      count: Long.fromNumber(1),
      ratio: new Double(2),
      price: Decimal128.fromString('3.10'),
      at: new Date(4),
      name: 'ann',
    };

    test.each(['replace', 'upsert'] as const)('keeps its BSON types when an export comes back by %s', async (mode) => {
      const { url, insert, bytes } = await newDatabase();
      const path = scratch();
      await insert('t', [
        mode === 'upsert' ? { ...document, items: [{ by: new ObjectId(), at: new Date(0) }] } : document,
      ]);
      const before = await bytes('t');
      await copy(`${url}#t`, path('t.csv'));
      await copy(path('t.csv'), `${url}#t`, { mode });
      expect(await bytes('t')).toEqual(before);
    });

    test('upsert changes only the fields that it is given', async () => {
      const { url, insert, documents } = await newDatabase();
      await insert('t', [document]);
      await copy(fromRecords([{ _id: String(document._id), Name: 'bea' }]), `${url}#t`, { mode: 'upsert' });
      expect(await documents('t', {})).toEqual([{ ...document, count: 1, ratio: 2, name: 'bea' }]);
    });

    test('upsert from part of another collection keeps the other fields', async () => {
      const { url, insert, documents } = await newDatabase();
      await insert('a', [{ _id: 1, n: 2, name: 'a' }]);
      await insert('b', [{ _id: 1, n: 1, name: 'b' }]);
      await copy(`${url}#a`, `${url}#b`, { mode: 'upsert', select: ['_id', 'n'] });
      await copy(`${url}#a`, `${url}#b`, { mode: 'upsert', steps: [selectFields(['_id', 'n'])] });
      expect(await documents('b')).toEqual([{ n: 2, name: 'b' }]);
    });

    test('upsert goes by its one unique index, and needs a key without one', async () => {
      const { url, db, insert, documents } = await newDatabase();
      await insert('t', [
        { a: 1, b: 1.5, n: 0 },
        { a: 1, b: 2, n: 0 },
      ]);
      const upsert = () => copy(fromRecords([{ a: 1, b: 2, n: 5 }]), `${url}#t`, { mode: 'upsert' });
      await expect(upsert()).rejects.toThrow(/needs a key/);
      await db.collection('t').createIndex({ a: 1, b: 1 }, { unique: true });
      await upsert();
      expect((await documents('t')).map(({ n }) => n)).toEqual([0, 5]);
    });

    test('upsert refuses a key that several documents have, or a change of _id', async () => {
      const { url, insert } = await newDatabase();
      await insert('t', [
        { _id: 1, k: 1 },
        { _id: 2, k: 1 },
        { _id: 3, k: 2 },
      ]);
      const upsert = (record: object) => copy(fromRecords([record]), `${url}#t`, { mode: 'upsert', key: ['k'] });
      await expect(upsert({ k: 1 })).rejects.toThrow(/row 1: Several documents/);
      await expect(upsert({ _id: 9, k: 2 })).rejects.toThrow(/another _id/);
    });

    test('append finds a field that only a document in the middle has', async () => {
      const { url, insert, types } = await newDatabase();
      await insert(
        't',
        range(0, 3000).map((_id) => ({ _id, ...(_id === 1500 && { rare: 0.5 }) })),
      );
      await copy(fromRecords([{ _id: 3000, rare: 1 }]), `${url}#t`, { mode: 'append' });
      expect(await types('t', 'rare')).toEqual(['double', 'missing']);
    });

    test('appending the same documents again fails, and leaves the first', async () => {
      const { url, db, insert, documents } = await newDatabase();
      await db.createCollection('t', { collation: { locale: 'en', strength: 1 } });
      await insert('t', [{ _id: 'a' }]);
      const append = (_id: string) => copy(fromRecords([{ _id: 'new' }, { _id }]), `${url}#t`, { mode: 'append' });
      await expect(append('a')).rejects.toThrow(/row 2: The key _id = "a" must be unique in "t", but another document/);
      await expect(append('A')).rejects.toMatchObject({ code: 'CONSTRAINT_VIOLATED' });
      expect(await documents('t', {})).toEqual([{ _id: 'a' }]);
    });
  });

  describe('constraints', () => {
    test.each(['create', 'replace', 'append', 'upsert'] as const)(
      '%s names both lines of a duplicate key',
      async (mode) => {
        const { url, leftovers } = await newDatabase();
        const path = scratch({ 'a.csv': 'id,note\n1,"two\nlines"\n7,x\n3,x\n7,y\n' });
        if (mode !== 'create') await copy(fromRecords([{ id: 0, note: 'old' }]), `${url}#t`);
        await expect(copy(path('a.csv'), `${url}#t`, { mode, key: ['id'] })).rejects.toThrow(
          /line 6: The key id = 7 must be unique in "t", but line 4 has it too/,
        );
        expect(await leftovers()).toEqual([]);
      },
    );

    test.each(['replace', 'append', 'upsert'] as const)(
      '%s leaves the old data when the last row breaks one',
      async (mode) => {
        const { url, db, insert, bytes, leftovers } = await newDatabase();
        await db.createCollection('t', { validator: VALIDATOR });
        await db.collection('t').createIndex({ id: 1 });
        await db.collection('t').createIndex({ name: 1 }, { unique: true });
        await insert(
          't',
          range(0, 50).map((id) => ({ id, n: 0, name: `old ${id}` })),
        );
        const before = await bytes('t');
        const load = (last: object) => {
          const rows = range(25, 4525).map((id) => ({ id, n: 1, name: `new ${id}` }));
          const options = mode === 'upsert' ? { key: ['id'], deleteMissing: true } : {};
          return copy(fromRecords([...rows, { id: -1, ...last }]), `${url}#t`, { mode, ...options });
        };
        await expect(load({ n: 101, name: 'last' })).rejects.toThrow(
          /row 4501: The validator of "t" refuses the row, because of "n"/,
        );
        await expect(load({ n: 1, name: 'new 30' })).rejects.toThrow(
          /row 4501: The key name = "new 30" .* row 6 has it too/,
        );
        expect(await bytes('t')).toEqual(before);
        expect(await leftovers()).toEqual([]);
      },
    );

    test('append holds rows to the key and the required fields', async () => {
      const { url } = await newDatabase();
      await copy(fromRecords([{ id: 1, n: 1 }]), `${url}#t`, { key: ['id'] });
      const append = (record: object) => copy(fromRecords([record]), `${url}#t`, { mode: 'append' });
      await expect(append({ id: 1 })).rejects.toMatchObject({ code: 'CONSTRAINT_VIOLATED' });
      await expect(append({ n: 2 })).rejects.toThrow(/field "id".*required/);
    });

    test('a key that MongoDB cannot index is refused', async () => {
      const { url } = await newDatabase();
      await expect(copy(fromRecords([{ 'a.b': 1 }]), `${url}#t`, { key: ['a.b'] })).rejects.toThrow(
        /can't index "a.b"/,
      );
    });
  });

  describe('evolve', () => {
    test('adds fields and widens types', async () => {
      const { url } = await newDatabase();
      await copy(fromRecords([{ n: 1, at: '2024-01-01' }]), `${url}#t`);
      await copy(fromRecords([{ n: 1.5, at: '2024-01-02T10:00:00', more: '2024-01-03' }]), `${url}#t`, {
        mode: 'append',
        evolve: true,
      });
      expect(await readAll(`${url}#t`)).toMatchObject({
        types: ['float', 'datetime', 'date'],
        rows: [
          [1, '2024-01-01T00:00:00', null],
          [1.5, '2024-01-02T10:00:00', '2024-01-03'],
        ],
      });
    });

    test('does not round integers that are stored as text when floats join them', async () => {
      const { url } = await newDatabase();
      await copy(fromRecords([{ n: 2n ** 64n - 1n }]), `${url}#t`);
      await copy(fromRecords([{ n: 0.5 }], { fields: [{ name: 'n', type: 'float' }] }), `${url}#t`, {
        mode: 'append',
        evolve: true,
      });
      expect((await readAll(`${url}#t`)).rows.map(String)).toEqual(['18446744073709551615', '0.5']);
    });

    test('is needed to turn a field to text, which then holds for the old rows and for keys', async () => {
      const { url, types, bytes } = await newDatabase();
      await copy(fromRecords([{ at: '2024-01-01T00:00:00.5Z', n: 1 }]), `${url}#t`, { key: ['at'] });
      const before = await bytes('t');
      const rows = [
        { at: '2024-01-01T09:00:00.500+09:00', n: 2 },
        { at: '2024-01-02T00:00:00.123456Z', n: 3 },
      ];
      await expect(copy(fromRecords(rows), `${url}#t`, { mode: 'upsert' })).rejects.toThrow(
        /row 2, field "at".*milliseconds.*--evolve/,
      );
      const undone = target(`${url}#t`, { mode: 'upsert', evolve: true });
      for (const row of rows) await undone.append(row);
      await undone.prepare();
      await undone.abort();
      expect(await bytes('t')).toEqual(before);
      await copy(fromRecords(rows), `${url}#t`, { mode: 'upsert', evolve: true });
      expect(await types('t', 'at')).toEqual(['string']);
      expect(await readAll(`${url}#t`)).toMatchObject({
        types: ['timestamp', 'integer'],
        rows: [
          ['2024-01-01T00:00:00.5Z', 2],
          ['2024-01-02T00:00:00.123456Z', 3],
        ],
      });
    });
  });

  describe('incremental', () => {
    test.each(['', '.000001'])('takes the cursor from the target, with %j after the seconds', async (fraction) => {
      const { url } = await newDatabase();
      const row = (id: number, day: number | null, text = 'old') => ({
        id,
        at: day && `2024-01-0${day}T00:00:00${fraction}Z`,
        text,
      });
      const run = (rows: object[]) =>
        copy(fromRecords(rows), `${url}#t`, { incremental: 'at', key: ['id'], overlap: 0, deleteMissing: true });
      await run([row(1, 1), row(2, 2), row(3, 3), row(4, null)]);
      const next = [row(1, 1), row(3, 3), row(4, null, 'new'), row(5, 3), row(6, 4)];
      expect((await run(next)).rowsWritten).toBe(4);
      expect((await readAll(`${url}#t`)).rows).toEqual(next.map(Object.values));
    });

    test('mirrors a collection, also when nothing in it is new', async () => {
      const { url, db, insert, bytes } = await newDatabase();
      await insert(
        'a',
        [1, 2, 3].map((day) => ({ at: new Date(2024, 0, day), flag: true })),
      );
      const run = () => copy(`${url}#a`, `${url}#b`, { incremental: 'at', deleteMissing: true });
      await run();
      await db.collection('a').updateOne({}, { $set: { at: new Date(2024, 0, 9) }, $unset: { flag: 1 } });
      await run();
      expect(await bytes('b')).toEqual(await bytes('a'));
      await db.collection('a').deleteMany({ at: { $gt: new Date(2024, 0, 2) } });
      expect((await run()).rowsWritten).toBe(0);
      expect(await bytes('b')).toEqual(await bytes('a'));
    });
  });

  test('documents near the limit of 16 MiB can be upserted, and that undone', async () => {
    const { url, db, insert } = await newDatabase();
    await insert('t', [{ _id: 1, n: 1, text: 'x'.repeat(15 << 20) }]);
    for (const end of ['abort', 'commit'] as const) {
      const output = target(`${url}#t`, { mode: 'upsert' });
      await output.append({ _id: 1, n: 2 });
      await output.prepare();
      await output[end]();
      expect(await db.collection('t').distinct('n')).toEqual([end === 'abort' ? 1 : 2]);
    }
  });

  test('loads at the same time take turns', async () => {
    const { url, db, insert } = await newDatabase();
    await insert('t', [{ n: -1 }]);
    await Promise.all(
      range(0, 3).map((n) => copy(fromRecords(range(0, 100).map(() => ({ n }))), `${url}#t`, { mode: 'append' })),
    );
    expect(await db.collection('t').countDocuments()).toBe(301);
  });

  test('the collections of a whole database change together or not at all', async () => {
    const [from, to] = [await newDatabase(), await newDatabase()];
    for (const name of ['a', 'b', 'c']) await from.insert(name, [{ n: 500 }]);
    await to.insert('a', [{ n: 1 }]);
    await to.db.createCollection('c', { validator: VALIDATOR });
    await expect(copy(from.url, to.url, { mode: 'append' })).rejects.toMatchObject({ code: 'CONSTRAINT_VIOLATED' });
    expect([await to.documents('a'), await to.documents('b'), await to.leftovers()]).toEqual([[{ n: 1 }], [], []]);
    await copy(from.url, to.url, { mode: 'append', only: ['a', 'b'] });
    expect([await to.documents('a'), await to.documents('b')]).toEqual([[{ n: 1 }, { n: 500 }], [{ n: 500 }]]);
  });

  test('a dry run gives the plan and writes nothing', async () => {
    const { url, db, insert } = await newDatabase();
    await insert('old', [{ id: 1 }]);
    const input = () => fromRecords([{ id: 1, at: '2024-01-01T00:00:00.123456Z' }]);
    const { datasets, notices } = await copy(input(), [`${url}#new`, `${url}#old`], {
      dryRun: true,
      mode: 'upsert',
      key: ['id'],
      evolve: true,
    });
    expect(datasets[0].plans?.map(({ statements }) => statements.join('; '))).toEqual([
      'create a staging collection; create the unique index "id_key" on it; insert the rows; rename it to "new"',
      expect.stringMatching(/add or widen the field "at", as timestamp; upsert the rows into "old" by "id"; commit$/),
    ]);
    expect(notices).toMatchObject([{ field: 'at' }, { field: 'at' }]);
    expect(await db.listCollections().toArray()).toHaveLength(1);
  });
});
