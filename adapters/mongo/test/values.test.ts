import { readFileSync } from 'node:fs';
import { range } from '@decant/core';
import { AWKWARD_NAMES } from '@decant/testkit';
import { copy, Decimal, fromRecords, openStore, target } from 'decant';
import {
  Binary,
  BSONRegExp,
  BSONSymbol,
  Code,
  Decimal128,
  Double,
  Long,
  MaxKey,
  MinKey,
  ObjectId,
  Timestamp,
  UUID,
} from 'mongodb';
import { describe, expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { connect } from '../src/server/server.ts';
import { write } from '../src/server/wire.ts';
import { useMongo } from './helpers.ts';

const HEX = '65f1c0ffee0123456789abcd';
const GUID = '3b241101-e2bb-4255-8caf-4136c566a962';

const EVERY_TYPE = {
  double: new Double(1),
  negativeZero: new Double(-0),
  string: 'nul \0 inside',
  array: [new ObjectId(HEX), [Long.fromNumber(1)], { at: new Date(5) }],
  empty: {},
  binary: new Binary(Buffer.of(1, 2), 0x80),
  oldBinary: new Binary(Buffer.of(1, 2), 2),
  uuid: new UUID(GUID),
  objectId: new ObjectId(HEX),
  bool: false,
  date: new Date('1969-12-31T23:59:59.999Z'),
  farDate: new Date('+020000-01-01T00:00:00Z'),
  null: null,
  regex: new BSONRegExp('^a', 'ix'),
  code: new Code('f()'),
  scoped: new Code('f(x)', { x: 1 }),
  symbol: new BSONSymbol('s'),
  int: 7,
  timestamp: new Timestamp({ t: 1, i: 2 }),
  long: Long.fromNumber(7),
  decimal: Decimal128.fromString('1.50E+3000'),
  min: new MinKey(),
  max: new MaxKey(),
  nested: new Map<string, unknown>([
    ['z', new ObjectId(HEX)],
    ['1', Long.fromNumber(1)],
    ['list', [new Date(0)]],
  ]),
  $dollar: { $set: '$int' },
};

/** Stores a document that the driver would not write, given as the bytes of its elements. */
async function insertBytes(url: string, collection: string, elements: string) {
  const document = Buffer.from(`....${elements}\0`, 'latin1');
  document.writeInt32LE(document.length);
  const server = await connect({ address: url, label: url });
  const { count } = await write(server, 'insert', collection, document, {});
  await server.client.close();
  expect(count).toBe(1);
}

describe.skipIf(lacks('mongod'))('MongoDB', () => {
  const newDatabase = useMongo();

  describe('to MongoDB', () => {
    async function withEveryType() {
      const mongo = await newDatabase();
      const values = Object.values(EVERY_TYPE).slice(0, -2);
      await mongo.insert('a', [
        { _id: 1, ...EVERY_TYPE },
        { _id: 'absent' },
        { _id: new ObjectId(HEX), int: null },
        ...values.map((mixed, index) => ({ _id: index + 2, mixed })),
      ]);
      // An empty timestamp, which the server would fill in with the time, then undefined and a DBPointer.
      await insertBytes(mongo.url, 'a', '\x10_id\0\x64\0\0\0\x11timestamp\0\0\0\0\0\0\0\0\0');
      await insertBytes(mongo.url, 'a', '\x10_id\0\x65\0\0\0\x06gone\0\x0cpointer\0\x02\0\0\0c\0abcdefghijkl');
      return mongo;
    }

    test.each([
      ['create', false],
      ['create', true],
      ['append', false],
      ['upsert', false],
      ['upsert', true],
    ] as const)('keeps every byte in %s mode, with expand %s', async (mode, expand) => {
      const { url, db, insert, bytes } = await withEveryType();
      if (mode === 'append') await db.createCollection('b');
      if (mode === 'upsert') await insert('b', [{ _id: 1, stale: 1 }, { _id: 'absent', int: 5 }, { _id: 100 }]);
      await copy(`${url}#a`, `${url}#b`, { mode, expand, evolve: true });
      expect(await bytes('b')).toEqual(await bytes('a'));
    });

    test('an upsert over every type can be undone', async () => {
      const { url, bytes } = await withEveryType();
      const before = await bytes('a');
      const output = target(`${url}#a`, { mode: 'upsert', deleteMissing: true });
      for (const _id of [1, 100, 101, ...range(2, 15)]) await output.append({ _id, int: 9 });
      await output.prepare();
      expect(await bytes('a')).toHaveLength(16);
      await output.abort();
      expect(await bytes('a')).toEqual(before);
    });

    test('keeps types under select and rename', async () => {
      const { url, types } = await withEveryType();
      await copy(`${url}#a`, `${url}#b`, { select: ['long', '$dollar'], rename: { long: 'n' } });
      expect(await types('b', 'n')).toEqual(['long', 'missing']);
    });

    test('converts a field whose type is pinned', async () => {
      const { url, insert, documents } = await newDatabase();
      await insert('a', [{ n: '12' }, {}]);
      await copy(`${url}#a`, `${url}#b`, { types: { n: 'integer' } });
      expect(await documents('b')).toEqual([{ n: 12 }, {}]);
    });

    test('copies a loaded table with its ids, types and key', async () => {
      const { url, bytes, documents } = await newDatabase();
      const records = [{ id: 1, day: '2024-01-31', at: '2024-01-31T10:00:00.123456' }];
      await copy(fromRecords(records), `${url}#a`, { key: ['id'] });
      await copy(`${url}#a`, `${url}#b`);
      expect(await bytes('b')).toEqual(await bytes('a'));
      expect((await readAll(`${url}#b`)).fields).toEqual((await readAll(`${url}#a`)).fields);
      await copy(fromRecords([{ id: 2 }]), `${url}#a`, { mode: 'append' });
      await copy(`${url}#a`, `${url}#b`, { mode: 'upsert' });
      expect(await documents('b', { _id: 1 })).toEqual(await documents('a', { _id: 1 }));
      await expect(copy(`${url}#a`, `${url}#b`, { mode: 'append' })).rejects.toMatchObject({
        code: 'CONSTRAINT_VIOLATED',
      });
      expect(await bytes('b')).toEqual(await bytes('a'));
    });

    test('copies a whole database, views included', async () => {
      const [from, to] = [await newDatabase(), await newDatabase()];
      await from.insert('a', [{ n: 1 }, { n: 2 }]);
      await from.db.createCollection('none');
      await from.db.createCollection('view', { viewOn: 'a', pipeline: [{ $match: { n: 2 } }] });
      await copy(from.url, to.url);
      await using store = openStore(to.url);
      expect(await store.datasetNames()).toEqual(['a', 'none', 'view']);
      expect(await to.bytes('a')).toEqual(await from.bytes('a'));
      expect(await to.documents('view')).toEqual([{ n: 2 }]);
    });
  });

  describe('to other stores', () => {
    test('gives each BSON type as a plain value', async () => {
      const { url, insert } = await newDatabase();
      await insert('a', [
        { _id: 1, ...EVERY_TYPE, decimal: Decimal128.fromString('1234567890123456789012345.678900001') },
      ]);
      const { names, types, rows, codes } = await readAll(`${url}#a`);
      expect(Object.fromEntries(names.map((name, index) => [name, [types[index], rows[0][index]]]))).toEqual({
        _id: ['integer', 1],
        double: ['float', 1],
        negativeZero: ['float', -0],
        string: ['string', 'nul \0 inside'],
        array: ['json', [HEX, [1], { at: '1970-01-01T00:00:00.005Z' }]],
        empty: ['json', {}],
        binary: ['binary', Uint8Array.of(1, 2)],
        oldBinary: ['binary', Uint8Array.of(1, 2)],
        uuid: ['string', GUID],
        objectId: ['string', HEX],
        bool: ['boolean', false],
        date: ['timestamp', '1969-12-31T23:59:59.999Z'],
        farDate: ['string', '+020000-01-01T00:00:00.000Z'],
        null: ['string', null],
        regex: ['json', { $regularExpression: { pattern: '^a', options: 'ix' } }],
        code: ['json', { $code: 'f()' }],
        scoped: ['json', { $code: 'f(x)', $scope: { x: { $numberInt: '1' } } }],
        symbol: ['string', 's'],
        int: ['integer', 7],
        timestamp: ['json', { $timestamp: { t: 1, i: 2 } }],
        long: ['integer', 7],
        decimal: ['decimal', new Decimal('1234567890123456789012345.678900001')],
        min: ['json', { $minKey: 1 }],
        max: ['json', { $maxKey: 1 }],
        nested: ['json', { z: HEX, 1: 1, list: ['1970-01-01T00:00:00Z'] }],
        $dollar: ['json', { $set: '$int' }],
      });
      expect(codes).toEqual(['KEPT_AS_TEXT']);
    });

    test('finds fields and types in all the documents', async () => {
      const { url, insert } = await newDatabase();
      const last = { _id: 9000, n: 0.5, big: 0.5, mixed: 'x', late: true };
      await insert('a', [...range(0, 9000).map((_id) => ({ _id, n: 1, big: 2n ** 60n + 1n, mixed: 1 })), last]);
      const { fields, rows } = await readAll(`${url}#a`);
      expect(fields).toMatchObject([
        { name: '_id', type: 'integer', primaryKey: true },
        { name: 'n', type: 'float' },
        { name: 'big', type: 'decimal' },
        { name: 'mixed', type: 'json', scalars: true },
        { name: 'late', type: 'boolean' },
      ]);
      expect([rows[0], rows[9000]]).toEqual([[0, 1, new Decimal('1152921504606846977'), 1, null], Object.values(last)]);
      await using store = openStore(url);
      expect(await store.dataset('a').readFields(10)).toHaveLength(4);
    });

    test('refuses a string that is not UTF-8', async () => {
      const { url, insert } = await newDatabase();
      await insert('a', [{ text: 'fine' }, { text: 'x' }]);
      await insertBytes(url, 'a', '\x02text\0\x02\0\0\0\xff\0');
      await expect(readAll(`${url}#a`)).rejects.toMatchObject({
        code: 'BAD_ENCODING',
        where: { row: 3, field: 'text' },
      });
    });
  });

  describe('from other stores', () => {
    test('a CSV file comes back as it was, through native types', async () => {
      const { url, documents } = await newDatabase();
      const text =
        'n,zip,price,day,clock,local,instant,paid,note\n1,00420,19.90,2024-02-29,08:15:00,2024-03-10T02:30:00,2024-03-10T02:30:00.250Z,true,""\n2,,,,,,,,\n';
      const path = scratch({ 'in.csv': text });
      await copy(path('in.csv'), `${url}#t`);
      expect((await documents('t'))[0]).toEqual({
        n: 1,
        zip: '00420',
        price: Decimal128.fromString('19.90'),
        day: new Date('2024-02-29T00:00:00Z'),
        clock: '08:15:00',
        local: new Date('2024-03-10T02:30:00Z'),
        instant: new Date('2024-03-10T02:30:00.250Z'),
        paid: true,
        note: '',
      });
      const { notices } = await copy(`${url}#t`, path('out.csv'));
      expect(readFileSync(path('out.csv'), 'utf8')).toBe(text);
      expect(notices.map(({ code }) => code)).toEqual(['GENERATED_ID_SKIPPED']);
      expect((await readAll(`${url}#t`, { select: ['_id'] })).rows[0][0]).toMatch(/^[\da-f]{24}$/);
    });

    test.each([
      ['integer', 5, 2n ** 64n - 1n],
      ['decimal', 0.5, new Decimal('12345678901234567890.123456789012345678')],
      ['datetime', '2024-01-01T00:00:00.5', '2024-01-01T00:00:00.123456'],
      ['timestamp', '2024-01-01T00:00:00Z', '2024-01-01T00:00:00.123456Z'],
      ['json', { a: [1] }, { 'nul\0': 1 }],
    ] as const)(
      'one %s that BSON cannot hold, in the last row, makes the whole field text',
      async (type, usual, large) => {
        const { url, types, leftovers } = await newDatabase();
        const values = [...range(0, 5000).map(() => usual), large];
        const input = fromRecords(
          values.map((value) => ({ value })),
          { fields: [{ name: 'value', type }] },
        );
        const { notices } = await copy(input, `${url}#t`);
        expect(notices).toMatchObject([{ code: 'STORED_AS_TEXT', field: 'value', lines: [5001] }]);
        expect(await types('t', 'value')).toEqual(['string']);
        const back = await readAll(`${url}#t`);
        expect([back.types, back.rows.flat()]).toEqual([[type], values]);
        expect(await leftovers()).toEqual([]);
      },
    );

    test('what it knows of a field yields to documents that others have written', async () => {
      const { url, insert } = await newDatabase();
      await copy(fromRecords([{ day: '2024-01-31', big: 2n ** 64n }]), `${url}#t`, { key: ['day'] });
      await insert('t', [{ _id: 'mine', day: new Date('2024-02-01T10:00:00Z'), big: 'many' }]);
      const { names, types, rows } = await readAll(`${url}#t`);
      expect([names, types]).toEqual([
        ['_id', 'day', 'big'],
        ['string', 'timestamp', 'string'],
      ]);
      expect(rows[1]).toEqual(['mine', '2024-02-01T10:00:00Z', 'many']);
    });

    test('keeps labels, descriptions, units and the place of _id', async () => {
      const { url } = await newDatabase();
      const fields = [
        { name: 'price', type: 'decimal', label: 'Price', description: 'With tax', unit: '€' },
        { name: '_id', type: 'string' },
      ] as const;
      await copy(fromRecords([{ price: 1, _id: 'a' }], { fields }), `${url}#t`);
      expect((await readAll(`${url}#t`)).fields).toMatchObject(fields);
    });

    test('refuses hints of a later format', async () => {
      const { url, db } = await newDatabase();
      await copy(fromRecords([{ n: 1 }]), `${url}#t`);
      await db.collection('_decant.fields').updateMany({}, { $set: { version: 2 } });
      await expect(readAll(`${url}#t`)).rejects.toThrow(/newer version/);
    });

    test('names and values that look like operators stay text, in an upsert too', async () => {
      const { url } = await newDatabase();
      const names = [...AWKWARD_NAMES, '$set', '$$ROOT'];
      const record = (id: string, text: string) =>
        Object.fromEntries([
          ['id', id],
          ['json', { $gt: text, 'a.b': { $date: 1 } }],
          ...names.map((name) => [name, text]),
        ]);
      await copy(fromRecords([record('$id', 'old'), record('.*', 'old')]), `${url}#t`, { key: ['id'] });
      await copy(fromRecords([record('$id', '$id')]), `${url}#t`, { mode: 'upsert' });
      expect((await readAll(`${url}#t`)).rows).toEqual([record('$id', '$id'), record('.*', 'old')].map(Object.values));
      expect((await readAll(`${url}#t`, { select: ['a.b', '$1'] })).rows[0]).toEqual(['$id', '$id']);
    });

    test.each([
      [{ text: 'x'.repeat(17 << 20) }, 'LIMIT_EXCEEDED'],
      [{ text: 'half \ud83d' }, 'BAD_VALUE'],
      [{ _id: [1] }, 'BAD_VALUE'],
    ])('names the row that MongoDB cannot hold (%#)', async (bad, code) => {
      const { url, leftovers } = await newDatabase();
      await expect(copy(fromRecords([{ _id: 1, text: '' }, bad]), `${url}#t`)).rejects.toMatchObject({
        code,
        where: { row: 2 },
      });
      expect(await leftovers()).toEqual([]);
    });
  });

  describe('expand', () => {
    test('flattens on reading and nests on writing', async () => {
      const { url, insert, documents } = await newDatabase();
      const path = scratch();
      await insert('a', [
        { _id: 1, home: { city: 'Oslo', geo: { lat: 59.5 } }, tags: ['x'] },
        { _id: 2, home: null, tags: [] },
      ]);
      await copy(`${url}#a`, path('flat.ndjson'), { expand: true });
      expect((await readAll(path('flat.ndjson'))).names).toEqual(['_id', 'home.city', 'home.geo.lat', 'tags']);
      expect((await readAll(`${url}#a`, { expand: true, select: ['home.geo.lat'] })).rows).toEqual([[59.5], [null]]);
      await copy(fromRecords([{ 'home.city': 'Oslo', 'No.': 1, 'home.since': '2020-01-01' }]), `${url}#b`, {
        expand: true,
      });
      expect(await documents('b')).toEqual([{ home: { city: 'Oslo', since: new Date('2020-01-01') }, 'No.': 1 }]);
      expect((await readAll(`${url}#b`, { expand: true })).types).toEqual(['string', 'integer', 'date']);
    });

    test('upserts by a nested key, and leaves the other nested fields alone', async () => {
      const { url, insert, documents } = await newDatabase();
      await insert('t', [{ user: { id: 1, name: 'ann', age: 30 } }]);
      await copy(fromRecords([{ user: { id: 1, age: 31 } }]), `${url}#t`, {
        expand: true,
        mode: 'upsert',
        key: ['user.id'],
      });
      expect(await documents('t')).toEqual([{ user: { id: 1, name: 'ann', age: 31 } }]);
    });

    test('refuses two values for one place', async () => {
      const { url, insert } = await newDatabase();
      const fault = { code: 'FIELD_MISMATCH', where: { row: 1 } };
      await expect(copy(fromRecords([{ a: 1, 'a.b': 2 }]), `${url}#t`, { expand: true })).rejects.toMatchObject(fault);
      await insert('both', [{ a: { b: 1 }, 'a.b': 2 }]);
      await expect(readAll(`${url}#both`, { expand: true })).rejects.toMatchObject(fault);
    });
  });

  describe('queries', () => {
    async function withOrders() {
      const mongo = await newDatabase();
      await mongo.insert('t', [
        { _id: new ObjectId(HEX), name: 'ann', n: 2n ** 53n + 1n, at: new Date('2024-01-01T03:00:00Z') },
        { name: 'amy', n: 2n ** 53n, at: new Date('2023-12-31T20:00:00Z') },
      ]);
      return mongo;
    }

    test.each([
      `{"_id": {"$oid": "${HEX}"}}`,
      '{"n": 9007199254740993}',
      '{"name": {"$regex": "^a", "$ne": "amy"}}',
      '{"at": {"$gte": {"$date": "2024-01-01T00:00:00"}}}',
      '[{"$sort": {"at": -1}}, {"$limit": 1}]',
    ])('%s', async (query) => {
      const { url } = await withOrders();
      expect((await readAll(`${url}#t`, { query, select: ['name'] })).rows).toEqual([['ann']]);
    });

    test('a pipeline has fields of its own', async () => {
      const { url } = await withOrders();
      const { names, rows } = await readAll(`${url}#t`, { query: '[{"$group": {"_id": null, "count": {"$sum": 1}}}]' });
      expect([names, rows]).toEqual([['_id', 'count'], [[null, 2]]]);
    });

    test.each([
      ['[{"$out": "x"}]', /only reads/],
      ['[{"$match": {}}, {"$merge": "x"}]', /only reads/],
      ['[{"$changeStream": {}}]', /no end/],
      ['{name: 1}', /not valid Extended JSON/],
      ['{"at": {"$date": "soon"}}', /not an ISO date/],
      ['7', /must be a filter/],
      ['[{"$nope": 1}]', /\$nope/],
    ])('refuses %s', async (query, message) => {
      const { url, db } = await withOrders();
      await expect(readAll(`${url}#t`, { query })).rejects.toThrow(message);
      expect(await db.listCollections().toArray()).toHaveLength(1);
    });

    test('needs a collection that exists', async () => {
      const { url } = await withOrders();
      await expect(readAll(`${url}#typo`, { query: '{}' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
      await expect(readAll(url, { query: '{}' })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
    });

    test('select, limit and the incremental window run on the server', async () => {
      const { url, db, insert } = await newDatabase();
      await insert(
        't',
        range(0, 5000).map((n) => ({ _id: n, n, text: 'x'.repeat(1000) })),
      );
      await db.collection('t').createIndex({ n: 1 });
      await copy(`${url}#t`, `${url}#mirror`);
      await db.command({ profile: 2 });
      await readAll(`${url}#t`, { select: ['n'], limit: 3 });
      await copy(`${url}#t`, `${url}#mirror`, { incremental: 'n', overlap: 4 });
      const [limited, windowed] = await db.collection('system.profile').find({ 'command.aggregate': 't' }).toArray();
      expect([limited.nreturned, limited.responseLength < 1000]).toEqual([3, true]);
      expect([windowed.nreturned, windowed.docsExamined]).toEqual([5, 5]);
    });

    test('a selected field may be missing from the rows that are read', async () => {
      const { url, insert } = await newDatabase();
      await insert('t', [...range(0, 1500).map((n) => ({ n })), { late: 1.5 }]);
      expect(await readAll(`${url}#t`, { select: ['late'], limit: 1 })).toMatchObject({
        types: ['float'],
        rows: [[null]],
      });
      await expect(readAll(`${url}#t`, { select: ['Late'] })).rejects.toThrow(/Did you mean "late"/);
    });
  });
});
