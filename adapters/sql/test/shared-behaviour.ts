// What every SQL database does alike.
import { readFileSync } from 'node:fs';
import { conformanceTests } from '@decant/testkit';
import { copy, Decimal, type Field, fromRecords, openStore, type Step, source, target, ValueColumn } from 'decant';
import { describe, expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';
import { codesOf, helpersFor, numbers, type TestDatabase } from './database.ts';

const PEOPLE = 'CREATE TABLE people (id INTEGER PRIMARY KEY, name VARCHAR(500) NOT NULL)';
const ANN_AND_BOB = "INSERT INTO people VALUES (1, 'ann'), (2, 'bob')";
const OLD = [
  [1, 'ann'],
  [2, 'bob'],
];
const PETS = `CREATE TABLE pets (id INTEGER PRIMARY KEY, owner INTEGER,
  FOREIGN KEY (owner) REFERENCES people (id) ON DELETE CASCADE)`;

export function sharedBehaviour(create: () => Promise<TestDatabase>, placeholder: string) {
  const fresh = async (...statements: string[]) => {
    const db = helpersFor(await create());
    if (statements.length > 0) await db.sql(...statements);
    return db;
  };

  describe('conformance', () => {
    const createStore = async () => openStore((await create()).url);
    for (const { name, run } of conformanceTests({ createStore, supports: ['types', 'keys', 'append', 'upsert'] }))
      test(name, run);
  });

  describe('a new table', () => {
    test('gives a CSV file back, and sums and compares in plain SQL', async () => {
      const db = await fresh();
      const text = `id,price,day,at,stamp,ok,note
1,19.99,2024-02-29,2024-02-29T08:15:00,2024-02-29T08:15:00.123456Z,true,"tab\there, \\N and \\ back"
2,100.01,1999-12-31,1999-12-31T23:59:59.5,1999-12-31T23:59:59Z,false,""
3,,,,,,
`;
      await db.loadCsv('t', text);
      const path = scratch();
      await copy(db.at('t'), path('out.csv'));
      expect(readFileSync(path('out.csv'), 'utf8')).toBe(text);
      const [[sum, count]] = await db.sql("SELECT SUM(price), COUNT(*) FROM t WHERE price > 9 AND day < '2025-01-01'");
      expect([Number(sum), Number(count)]).toEqual([120, 2]);
    });

    test("keeps a field's label, description and unit", async () => {
      const db = await fresh();
      const traits = { label: 'Prix */ 😀', description: "It's net \\ of tax", unit: '€' };
      await copy(fromRecords([[1.5]], { fields: [{ name: 'price', type: 'decimal', ...traits }] }), db.at('t'));
      expect((await readAll(db.at('t'))).fields[0]).toMatchObject(traits);
    });

    test('keeps earlier rows when a late value needs text, and says so', async () => {
      const db = await fresh();
      const early = numbers(9000).map((id) => [
        id,
        '2024-06-01T12:00:00.25Z',
        '2024-06-01T12:00:00',
        '12:00:00',
        0.1 + 0.2,
        10.5,
      ]);
      const late = [
        9001,
        '2024-06-01T12:00:00.123456789Z',
        '2024-06-01T12:00:00.123456789',
        '12:00:00.123456789',
        Number.NaN,
        new Decimal(`1.${'1'.repeat(40)}`),
      ];
      const types = ['integer', 'timestamp', 'datetime', 'time', 'float', 'decimal'] as const;
      const fields = types.map((type, index): Field => ({ name: `f${index}`, type }));
      const result = await copy(fromRecords([...early, late], { fields }), db.at('t'));
      expect(codesOf(result)).toContain('STORED_AS_TEXT');
      const back = await db.rows('t');
      expect([back[0], back.at(-1), back.length]).toEqual([early[0], late, 9001]);
    });

    test('keeps a mix of text, numbers and booleans apart', async () => {
      const db = await fresh();
      const values = ['1', 1, 1.5, 'x', true, 'true', 2n ** 70n];
      await db.load(
        't',
        values.map((value, id) => ({ id, value })),
      );
      expect(await db.rows('t')).toEqual(values.map((value, id) => [id, value]));
    });

    test('settles the order of day and month for later files', async () => {
      const db = await fresh();
      await db.loadCsv('t', 'id,day\n1,31/01/2024\n');
      await db.loadCsv('t', 'id,day\n2,01/02/2024\n', { mode: 'append' });
      expect(await db.rows('t')).toEqual([
        [1, '2024-01-31'],
        [2, '2024-02-01'],
      ]);
    });

    test("has room for next month's file", async () => {
      const db = await fresh();
      await db.loadCsv('t', 'id,price,name\n1,1.5,a\n');
      await db.loadCsv('t', `id,price,name\n5000000000,123456.7891,${'x'.repeat(999)}\n`, { mode: 'append' });
      expect((await db.rows('t'))[1]).toEqual([5_000_000_000, 123456.7891, 'x'.repeat(999)]);
    });

    test('names the line and the value of a repeated key', async () => {
      const db = await fresh();
      const text = `id,note\n${numbers(30_000)
        .map((id) => `${id},"two\nlines"\n`)
        .join('')}777,x\n`;
      await expect(db.loadCsv('t', text, { key: ['id'] })).rejects.toMatchObject({
        code: 'CONSTRAINT_VIOLATED',
        where: { line: 60_002 },
        message: expect.stringContaining('777'),
      });
    });

    test('takes hundreds of columns', async () => {
      const db = await fresh();
      const record = Object.fromEntries(numbers(700).map((n) => [`f${n}`, n % 2 ? 'x' : n]));
      await db.load(
        't',
        numbers(60).map(() => record),
      );
      await db.load('t', [record], { mode: 'append' });
      expect(await db.rows('t')).toEqual(numbers(61).map(() => Object.values(record)));
    });

    test('treats SQL in names and values as text', async () => {
      const db = await fresh(PEOPLE);
      const text = '\'"`); DROP TABLE people; -- \\';
      await db.load(text, [{ [text]: text }]);
      await db.load(text, [{ [text]: text }], { mode: 'upsert', key: [text] });
      expect(await readAll(db.at(text))).toMatchObject({ names: [text], rows: [[text]] });
      expect(await db.rows('people')).toEqual([]);
    });
  });

  describe('append', () => {
    test('matches names loosely, and leaves other columns to their defaults', async () => {
      const db = await fresh("CREATE TABLE t (id INTEGER, full_name TEXT, state VARCHAR(9) NOT NULL DEFAULT 'new')");
      await db.loadCsv('t', 'Full Name,ID\n007,1\n', { mode: 'append' });
      expect(await db.rows('t')).toEqual([[1, '007', 'new']]);
    });

    test('refuses amounts in another currency', async () => {
      const db = await fresh();
      await db.loadCsv('t', 'price\n€1.50\n');
      await expect(db.loadCsv('t', 'price\n$1.50\n', { mode: 'append' })).rejects.toThrow(/in €.*in \$/);
    });

    test('keeps the spaces of text that joins a mixed column', async () => {
      const db = await fresh();
      await db.load('t', [
        { id: 1, value: 1 },
        { id: 2, value: 'x' },
      ]);
      await db.loadCsv('t', 'id,value\n3," y "\n', { mode: 'append' });
      expect((await db.rows('t'))[2]).toEqual([3, ' y ']);
    });

    test('refuses a source that lacks a required column', async () => {
      const db = await fresh(PEOPLE);
      await expect(db.load('people', [{ id: 1 }], { mode: 'append' })).rejects.toMatchObject({
        code: 'FIELD_MISMATCH',
      });
    });

    test.each([
      ['a unique key', '1,7', 'CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER)'],
      ['a check', '99999,-1', 'CREATE TABLE t (id INTEGER, n INTEGER, CHECK (n > 0))'],
      ['a foreign key', '99999,9', 'CREATE TABLE t (id INTEGER, n INTEGER, FOREIGN KEY (n) REFERENCES people (id))'],
    ])('names the last line when it breaks %s, and keeps the old rows', async (_, last, table) => {
      const db = await fresh(PEOPLE, ANN_AND_BOB, table, 'INSERT INTO t VALUES (1, 1)');
      const text = `id,n\n${numbers(5000, 2)
        .map((id) => `${id},2\n`)
        .join('')}${last}\n`;
      await expect(db.loadCsv('t', text, { mode: 'append' })).rejects.toMatchObject({
        code: 'CONSTRAINT_VIOLATED',
        where: { line: 5002 },
      });
      expect(await db.rows('t')).toEqual([[1, 1]]);
    });

    test('holds a table with no key of its own to --key', async () => {
      const db = await fresh('CREATE TABLE t (id INTEGER)', 'INSERT INTO t VALUES (5)');
      const options = { mode: 'append', key: ['id'] } as const;
      await expect(db.loadCsv('t', 'id\n4\n5\n', options)).rejects.toThrow(/line 3.*"5"/);
      await expect(db.loadCsv('t', 'id\n1\n2\n1\n2\n', options)).rejects.toThrow(
        /"1" \(lines 2 and 4\), "2" \(lines 3 and 5\)/,
      );
    });

    test('leaves a generated column to the database', async () => {
      const db = await fresh('CREATE TABLE t (id INTEGER, twice INTEGER GENERATED ALWAYS AS (id * 2) STORED)');
      expect(codesOf(await db.load('t', [{ id: 2, twice: 4 }], { mode: 'append' }))).toEqual(['COLUMN_COMPUTED']);
      expect(await db.rows('t')).toEqual([[2, 4]]);
    });

    test('sets rows aside in another table of the same database', async () => {
      const db = await fresh(PEOPLE);
      const records = numbers(20_000).map((id) => ({ id, name: id % 5000 === 0 ? null : 'x' }));
      const result = await db.load('people', records, { mode: 'append', rejects: db.at('bad') });
      expect([result.rowsWritten, (await db.rows('people')).length, (await db.rows('bad')).length]).toEqual([
        19_996, 19_996, 4,
      ]);
    });

    test('can append a table to itself', async () => {
      const db = await fresh('CREATE TABLE t (id INTEGER)', 'INSERT INTO t VALUES (1), (2)');
      await copy(db.at('t'), db.at('t'), { mode: 'append' });
      expect(await db.rows('t')).toEqual([[1], [1], [2], [2]]);
    });

    test('stops if the table is altered while the rows arrive', async () => {
      const db = await fresh(PEOPLE);
      const output = target(db.at('people'), {
        mode: 'append',
        fields: [
          { name: 'id', type: 'integer' },
          { name: 'name', type: 'string' },
        ],
      });
      for (const id of numbers(10_000)) await output.append([id, 'x']);
      await db.sql('ALTER TABLE people ADD COLUMN age INTEGER');
      await expect(output.commit()).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    });
  });

  describe('evolve', () => {
    const TABLE = [
      'CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER NOT NULL DEFAULT 7, day DATE)',
      'CREATE UNIQUE INDEX by_n ON t (n)',
      "INSERT INTO t VALUES (1, 10, '2024-01-31')",
    ];

    test('adds and widens columns, and keeps their indexes and defaults', async () => {
      const db = await fresh(...TABLE);
      const text = 'id,n,day,price\n2,4.5,2024-02-01 10:30:00,€3.50\n';
      await expect(db.loadCsv('t', text, { mode: 'append' })).rejects.toMatchObject({ code: 'FIELD_MISMATCH' });
      const result = await db.loadCsv('t', text, { mode: 'append', evolve: true });
      expect(codesOf(result)).toEqual(['COLUMN_ADDED', 'COLUMN_WIDENED', 'COLUMN_WIDENED']);
      await db.sql('INSERT INTO t (id) VALUES (3)');
      expect(await db.rows('t')).toEqual([
        [1, 10, '2024-01-31T00:00:00', null],
        [2, 4.5, '2024-02-01T10:30:00', 3.5],
        [3, 7, null, null],
      ]);
      expect((await readAll(db.at('t'))).fields[3].unit).toBe('€');
      await expect(db.sql('INSERT INTO t (id, n) VALUES (4, 10)')).rejects.toThrow();
    });

    test('widens an integer for a late value, and it stays an integer', async () => {
      const db = await fresh(...TABLE);
      const records = [...numbers(9000, 100).map((id) => ({ id, n: id })), { id: 99_999, n: 10n ** 30n }];
      await db.load('t', records, { mode: 'append', evolve: true });
      const back = await db.rows('t');
      expect([back[0][1], back[1][1], back.at(-1)?.[1]]).toEqual([10, 100, 10n ** 30n]);
    });

    test('changes nothing that no value needs, and turns no column into another kind', async () => {
      const db = await fresh(...TABLE);
      expect(codesOf(await db.loadCsv('t', 'id,n,day\n2,5.0,\n', { mode: 'append', evolve: true }))).toEqual([]);
      await expect(db.loadCsv('t', 'id,n\n3,many\n', { mode: 'append', evolve: true })).rejects.toMatchObject({
        code: 'BAD_VALUE',
      });
    });

    test('turns numbers into text for a code that would lose its zeros', async () => {
      const db = await fresh();
      await db.loadCsv('t', 'id,zip\n1,14725\n');
      const text = 'id,zip\n2,85038\n3,00420\n';
      await expect(db.loadCsv('t', text, { mode: 'append' })).rejects.toThrow(/line 3.*00420/);
      await db.loadCsv('t', text, { mode: 'append', evolve: true });
      expect(await db.rows('t')).toEqual([
        [1, '14725'],
        [2, '85038'],
        [3, '00420'],
      ]);
    });

    test("keeps the notes of a table's other columns", async () => {
      const db = await fresh();
      await db.loadCsv('t', 'id,a\n1,€1.50\n');
      await db.loadCsv('t', 'id,b\n2.5,$2.50\n', { mode: 'append', evolve: true });
      expect((await readAll(db.at('t'))).fields.map(({ unit }) => unit)).toEqual([undefined, '€', '$']);
    });

    test('leaves no new column when the load fails', async () => {
      const db = await fresh(...TABLE);
      await expect(db.loadCsv('t', 'id,n,extra\n1,5,x\n', { mode: 'append', evolve: true })).rejects.toThrow(/line 2/);
      expect((await readAll(db.at('t'))).names).toEqual(['id', 'n', 'day']);
    });
  });

  describe('replace', () => {
    test('keeps indexes and views', async () => {
      const db = await fresh(
        PEOPLE,
        ANN_AND_BOB,
        'CREATE UNIQUE INDEX by_name ON people (name)',
        'CREATE VIEW names AS SELECT name FROM people',
      );
      await db.load('people', [{ id: 3, name: 'ann' }], { mode: 'replace' });
      expect(await db.rows('names')).toEqual([['ann']]);
      await expect(db.sql("INSERT INTO people VALUES (4, 'ann')")).rejects.toThrow();
      await expect(db.load('names', [{ name: 'x' }], { mode: 'replace' })).rejects.toThrow(/view/);
    });

    test('merges a referenced table by key, and never cascades', async () => {
      const db = await fresh(
        PEOPLE,
        ANN_AND_BOB,
        'ALTER TABLE people ADD COLUMN age INTEGER DEFAULT 5',
        'UPDATE people SET age = 40',
        PETS,
        'INSERT INTO pets VALUES (1, 1)',
      );
      await db.load(
        'people',
        [
          { id: 1, name: 'ANN' },
          { id: 3, name: 'cy' },
        ],
        { mode: 'replace' },
      );
      expect(await db.rows('people')).toEqual([
        [1, 'ANN', 5],
        [3, 'cy', 5],
      ]);
      await expect(db.load('people', [{ id: 3, name: 'cy' }], { mode: 'replace' })).rejects.toThrow(
        /"1" is not in the source.*"pets"/,
      );
      await expect(db.load('people', [{ id: 3, name: 'cy' }], { deleteMissing: true })).rejects.toThrow(/"pets"/);
      const store = openStore(db.url);
      await expect(store.dataset('people').truncate()).rejects.toThrow(/"pets"/);
      await expect(store.destroyDataset('people')).rejects.toThrow(/"pets"/);
      await store.close();
      expect(await db.rows('pets')).toEqual([[1, 1]]);
    });

    test('refuses to change a value that another table follows', async () => {
      const db = await fresh(
        'CREATE TABLE t (id INTEGER PRIMARY KEY, code INTEGER UNIQUE)',
        'CREATE TABLE uses (code INTEGER, FOREIGN KEY (code) REFERENCES t (code) ON UPDATE CASCADE)',
        'INSERT INTO t VALUES (1, 10)',
        'INSERT INTO uses VALUES (10)',
      );
      await expect(db.load('t', [{ id: 1, code: 11 }], { mode: 'upsert' })).rejects.toThrow(/"uses"/);
      expect(await db.rows('uses')).toEqual([[10]]);
    });

    test('replaces a tree', async () => {
      const db = await fresh(
        'CREATE TABLE t (id INTEGER PRIMARY KEY, boss INTEGER, FOREIGN KEY (boss) REFERENCES t (id))',
        'INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2), (4, 3)',
      );
      await db.load(
        't',
        [
          { id: 9, boss: null },
          { id: 4, boss: 9 },
        ],
        { mode: 'replace' },
      );
      expect(await db.rows('t')).toEqual([
        [4, 9],
        [9, null],
      ]);
    });
  });

  describe('upsert', () => {
    test('leaves the columns that the source lacks', async () => {
      const db = await fresh(PEOPLE, ANN_AND_BOB, 'ALTER TABLE people ADD COLUMN age INTEGER');
      await db.load('people', [{ id: 2, age: 30 }], { mode: 'upsert' });
      await expect(db.load('people', [{ id: 2 }, { id: 3 }], { mode: 'upsert' })).rejects.toThrow(/row 2.*"name"/);
      expect(await db.rows('people')).toEqual([
        [1, 'ann', null],
        [2, 'bob', 30],
      ]);
    });

    test('matches many rows by a key of text that has no index', async () => {
      const db = await fresh();
      const records = numbers(3000).map((id) => ({ id, code: `c${id}` }));
      await db.load('t', records.slice(0, 2000));
      await db.load('t', records.slice(1000), { mode: 'upsert', key: ['code'] });
      expect(await db.rows('t')).toEqual(records.map(Object.values));
    });

    test('needs a key, and refuses a row without one', async () => {
      const db = await fresh('CREATE TABLE t (id INTEGER)');
      await expect(db.load('t', [{ id: 1 }], { mode: 'upsert' })).rejects.toThrow(/--key/);
      await expect(db.load('t', [{ id: 1 }, { id: null }], { mode: 'upsert', key: ['id'] })).rejects.toThrow(/row 2/);
    });

    test('finds times in a table that was made without a key', async () => {
      const db = await fresh();
      await db.loadCsv('t', 'n,id,at\n1,1,2024-01-01T14:00:00.50+02:00\n2,1,2024-01-02T00:00:00Z\n');
      await db.loadCsv('t', 'n,id,at\n3,1,2024-01-01T12:00:00.5Z\n', { mode: 'upsert', key: ['id', 'at'] });
      expect((await db.rows('t')).map(([n]) => n)).toEqual([2, 3]);
    });

    test('knows an instant in another zone, and tells text apart by case', async () => {
      const db = await fresh();
      const options = { mode: 'upsert', key: ['at', 'code'] } as const;
      await db.loadCsv('t', 'n,at,code\n1,2024-01-01T12:00:00Z,a\n', options);
      await db.loadCsv('t', 'n,at,code\n2,2024-01-01T14:00:00.000+02:00,a\n3,2024-01-01T12:00:00Z,A\n', options);
      expect((await db.rows('t')).map(([n]) => n)).toEqual([2, 3]);
    });
  });

  describe('incremental', () => {
    const row = (id: number, at: string | null, name = 'old') => ({ id, at: at && `2024-01-01T${at}Z`, name });

    test('takes ties, null cursors and late commits once, and leaves older rows', async () => {
      const db = await fresh();
      const first = [row(1, '08:00:00'), row(2, '12:00:00.000001'), row(3, null)];
      await db.load('from', first, { key: ['id'] });
      const run = (options = {}) => copy(db.at('from'), db.at('to'), { incremental: 'at', ...options });
      expect((await run()).rowsWritten).toBe(3);
      await db.load('from', [row(3, null, 'new'), row(4, '12:00:00.000001'), row(5, '11:30:00')], { mode: 'upsert' });
      expect((await run()).rowsRead).toBe(4);
      expect(await db.rows('to')).toEqual(await db.rows('from'));
      expect((await run({ overlap: 0 })).rowsRead).toBe(3);
    });

    test('deletes what the source no longer has, but not what is merely old', async () => {
      const db = await fresh();
      const options = { incremental: 'at', key: ['id'], deleteMissing: true };
      await db.load('t', [row(1, '01:00:00'), row(2, '02:00:00'), row(3, '12:00:00')], options);
      const result = await db.load('t', [row(1, '01:00:00'), row(3, '12:00:00'), row(4, '13:00:00')], options);
      expect([result.rowsWritten, (await db.rows('t')).map(([id]) => id)]).toEqual([2, [1, 3, 4]]);
    });

    test('finds the cursor in a column that is stored as text, and refuses a boolean', async () => {
      const db = await fresh();
      const records = [row(1, '09:00:00.123456789'), row(2, '12:00:00.123456788'), row(3, '12:00:00.123456789')].map(
        (record) => ({ ...record, ok: true }),
      );
      await db.load('t', records, { key: ['id'] });
      expect((await db.load('t', records, { incremental: 'at', overlap: 0 })).rowsWritten).toBe(1);
      await expect(db.load('t', records, { incremental: 'ok' })).rejects.toThrow(/can't be a cursor/);
    });

    test('keeps every digit of a numeric cursor', async () => {
      const db = await fresh();
      const ids = (count: number) => numbers(count).map((n) => ({ id: 2n ** 62n + BigInt(n) }));
      await db.load('to', ids(3), { key: ['id'] });
      await db.load('from', ids(5), { key: ['id'] });
      expect((await copy(db.at('from'), db.at('to'), { incremental: 'id', overlap: 0 })).rowsRead).toBe(3);
    });
  });

  describe('a whole store', () => {
    const SHOP = [PEOPLE, PETS.replace('pets', 'animals'), ANN_AND_BOB, 'INSERT INTO animals VALUES (1, 1)'];

    test('copies every table, parents first, with keys and NOT NULL', async () => {
      const [from, to] = [await fresh(...SHOP, 'CREATE VIEW v AS SELECT id FROM people'), await fresh()];
      const result = await copy(from.url, to.url);
      expect(result.datasets.map(({ source }) => source.split('#')[1])).toEqual(['people', 'animals']);
      expect(await readAll(to.at('people'))).toMatchObject({
        rows: OLD,
        fields: [{ primaryKey: true }, { nullable: false }],
      });
    });

    test('replaces parents and children together, or neither', async () => {
      const [from, to] = [
        await fresh(...SHOP),
        await fresh(...SHOP, "INSERT INTO people VALUES (3, 'cy')", 'UPDATE animals SET owner = 3'),
      ];
      await copy(from.url, to.url, { mode: 'replace' });
      expect([await to.rows('people'), await to.rows('animals')]).toEqual([OLD, [[1, 1]]]);
      await from.sql("UPDATE people SET name = 'changed'", 'ALTER TABLE animals ADD COLUMN extra INTEGER');
      await expect(copy(from.url, to.url, { mode: 'replace' })).rejects.toMatchObject({ code: 'FIELD_MISMATCH' });
      expect(await to.rows('people')).toEqual(OLD);
    });

    test('takes --only and --limit', async () => {
      const [from, to] = [await fresh(...SHOP, 'CREATE TABLE other (id INTEGER)'), await fresh()];
      await copy(from.url, to.url, { only: ['people', 'animals'], limit: 1 });
      const store = openStore(to.url);
      expect([await store.datasetNames(), await to.rows('people')]).toEqual([['animals', 'people'], [OLD[0]]]);
      await store.close();
    });
  });

  describe('reading', () => {
    test('runs a query with parameters, and keeps its types', async () => {
      const db = await fresh();
      await db.loadCsv(
        't',
        "id,at,name,big\n1,2024-01-01T10:00:00.5Z,it's,9223372036854775807\n2,2024-01-02T10:00:00Z,b,1\n",
      );
      const query = `SELECT at, big, id, id FROM t WHERE name = ${placeholder} ORDER BY 3; `;
      expect(await readAll(db.url, { query, parameters: ["it's"] })).toMatchObject({
        names: ['at', 'big', 'id', 'id_2'],
        rows: [['2024-01-01T10:00:00.5Z', 2n ** 63n - 1n, 1, 1]],
      });
      expect((await readAll(db.url, { query: 'SELECT COUNT(*) AS n FROM t -- all' })).rows).toEqual([[2]]);
    });

    test.each(['DELETE FROM people', 'SELECT 1; DELETE FROM people', 'DROP TABLE people'])(
      'refuses the query %s',
      async (query) => {
        const db = await fresh(PEOPLE, ANN_AND_BOB);
        await expect(readAll(db.url, { query })).rejects.toMatchObject({ name: 'RunError' });
        expect(await db.rows('people')).toEqual(OLD);
      },
    );

    test('reads one source twice at once', async () => {
      const db = await fresh();
      await db.load(
        't',
        numbers(40_000).map((id) => ({ id, pad: 'x'.repeat(30) })),
      );
      const input = source(db.at('t'));
      const both = await Promise.all([collect(input.rows()), collect(input.rows())]);
      expect(both.map((rows) => rows.length)).toEqual([40_000, 40_000]);
    });
  });

  test('a dry run gives the DDL and writes nothing', async () => {
    const db = await fresh(PEOPLE, ANN_AND_BOB);
    const planOf = async (table: string) =>
      (
        await db.load(table, [{ id: 1, name: 'x', age: 3 }], { dryRun: true, mode: 'replace', evolve: true })
      ).datasets[0].plans?.[0].statements.join('\n');
    expect(await planOf('fresh')).toMatch(/^CREATE TABLE .*fresh/);
    expect(await planOf('people')).toMatch(/ADD COLUMN .age.*\nDELETE .*\nINSERT/);
    expect(await db.rows('people')).toEqual(OLD);
    await expect(db.rows('fresh')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test("a step's values are held to the column, whatever the source's field said", async () => {
    const db = await fresh('CREATE TABLE t (n INTEGER)');
    const halve: Step = {
      name: 'halve',
      start: (fields) => ({
        fields,
        process: (batch) =>
          batch.withColumns(fields, [new ValueColumn(batch.columns[0].values().map((n) => Number(n) / 2))]),
      }),
    };
    await expect(db.loadCsv('t', 'n\n4\n5\n', { mode: 'append', steps: [halve] })).rejects.toThrow(/line 3.*2\.5/);
  });
}
