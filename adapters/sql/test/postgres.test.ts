import { copy, Decimal, fromRecords } from 'decant';
import fc from 'fast-check';
import knex from 'knex';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { startPostgres } from '../../../test/servers/postgres.ts';
import { lacks, type TestServer } from '../../../test/servers/server.ts';
import { fromKnex } from '../src/index.ts';
import { codesOf, helpersFor, numbers, type TestDatabase } from './database.ts';
import { serverBehaviour } from './server-behaviour.ts';
import { sharedBehaviour } from './shared-behaviour.ts';

describe.skipIf(lacks('postgres'))('PostgreSQL', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startPostgres();
  }, 90_000);
  afterAll(() => server?.stop());

  async function create(): Promise<TestDatabase> {
    const url = await server.createDatabase();
    return {
      url,
      async sql(...statements) {
        const client = new pg.Client(url);
        await client.connect();
        const results = await client
          .query({ text: statements.join(';'), rowMode: 'array' })
          .finally(() => client.end());
        return [results].flat().at(-1)?.rows ?? [];
      },
    };
  }

  async function fresh(...statements: string[]) {
    const db = helpersFor(await create());
    await db.sql(...statements);
    return db;
  }

  sharedBehaviour(create, '$1');
  serverBehaviour(create, (db) =>
    db.sql(
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
    ),
  );

  test("reads its own types exactly, and copies them with the column's comment", async () => {
    const db = await fresh(
      "CREATE TYPE mood AS ENUM ('ok')",
      'CREATE DOMAIN cents AS numeric(6,2)',
      'CREATE TABLE t (a smallint, b real, c money, d uuid, e interval, f numeric[], g text[], h jsonb, i json, j mood, k cents, l timestamptz)',
      "COMMENT ON COLUMN t.a IS 'How many'",
      `INSERT INTO t VALUES (1, 0.1, 12.5, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '1 day 2 hours', '{{0.12345678901234567891,NULL}}',
        ARRAY['a"b', 'c\\d', 'NULL'], '{"n": 12345678901234567890}', E'[1,\\n2]', 'ok', 1.5, '1850-01-01 00:00:00+00')`,
    );
    const expected = [
      1,
      0.1,
      12.5,
      'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
      '1 day 02:00:00',
      [[new Decimal('0.12345678901234567891'), null]],
      ['a"b', 'c\\d', 'NULL'],
      { n: 12345678901234567890n },
      [1, 2],
      'ok',
      1.5,
      '1850-01-01T00:00:00Z',
    ];
    await copy(db.at('t'), db.at('u'));
    await copy(db.at('u'), db.at('t'), { mode: 'replace' });
    expect([await db.rows('u'), await db.rows('t')]).toEqual([[expected], [expected]]);
    expect(
      await db.sql("SELECT pg_typeof(d)::text, pg_typeof(f)::text, col_description('u'::regclass, 1) FROM u"),
    ).toEqual([['uuid', 'numeric[]', 'How many']]);
  });

  test.each([
    ['date', 'infinity'],
    ['date', '0044-03-15 BC'],
    ['timestamptz', '10000-01-01'],
    ['time', '24:00:00'],
  ])('names the row of the %s %s, or reads it as text', async (type, value) => {
    const db = await fresh(`CREATE TABLE t (v ${type})`, `INSERT INTO t VALUES (NULL), ('${value}')`);
    await expect(db.rows('t')).rejects.toMatchObject({ code: 'BAD_VALUE', where: { row: 2, field: 'v' } });
    expect((await db.rows('t', { types: { v: 'string' } })).flat().join()).toContain(value);
  });

  test('binary COPY stores what the server makes of the same text', async () => {
    const db = await fresh();
    const digits = (most: number) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));
    const day = fc
      .date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true })
      .map((date) => date.toISOString());
    const local = fc
      .tuple(day, fc.option(digits(6)))
      .map(([iso, fraction]) => iso.slice(0, 19) + (fraction ? `.${fraction}` : ''));
    const whole = fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n });
    const arbitraries = {
      integer: fc
        .oneof(fc.integer(), fc.maxSafeInteger(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }))
        .map(String),
      decimal: fc.oneof(
        fc
          .tuple(fc.oneof(whole, fc.integer({ min: -2, max: 2 })), fc.option(digits(20)))
          .map((parts) => parts.filter((part) => part !== null).join('.')),
        fc.constantFrom('NaN', '1.5e-7', '-2E+30', '-0.00'),
      ),
      float: fc.double().map(String),
      date: day.map((iso) => iso.slice(0, 10)),
      datetime: local,
      timestamp: fc.tuple(local, fc.constantFrom('Z', '+05:45', '-11:30')).map((parts) => parts.join('')),
    };
    const casts = ['bigint', 'numeric', 'float8', 'date', 'timestamp', 'timestamptz'];
    const names = Object.keys(arbitraries);
    const rows = fc.sample(fc.tuple(...Object.values(arbitraries)), { numRuns: 3000, seed: 1 });
    const text = [[...names, ...names.map((name) => `${name}_text`)], ...rows.map((row) => [...row, ...row])].join(
      '\n',
    );
    const types = Object.fromEntries(
      names.flatMap((name) => [
        [name, name === 'decimal' || name === 'float' ? `${name}:point` : name],
        [`${name}_text`, 'string'],
      ]),
    );
    await db.loadCsv('t', text, { types });
    const same = names.map((name, index) => `t."${name}"::text = ${name}_text::${casts[index]}::text`);
    expect(await db.sql(`SELECT count(*)::int FROM t WHERE ${same.join(' AND ')}`)).toEqual([[3000]]);
  });

  test('names the row and field of a NUL, and of what the server refuses', async () => {
    const db = await fresh('CREATE TABLE t (id uuid, x real)');
    await expect(db.load('u', [{ a: 'x' }, { a: 'x\0' }])).rejects.toMatchObject({
      code: 'BAD_VALUE',
      where: { row: 2, field: 'a' },
    });
    const ids = [...numbers(20_000).map(() => ({ id: 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' })), { id: 'nope' }];
    await expect(db.load('t', ids, { mode: 'append' })).rejects.toMatchObject({
      code: 'BAD_VALUE',
      where: { row: 20_001, field: 'id' },
    });
    await expect(db.load('t', [{ x: 0.123456789 }], { mode: 'append' })).rejects.toThrow(/real/);
  });

  test.each([
    ['numeric(5,2)[]', [1.25], [1.255]],
    ['real[]', [0.1], [0.123456789]],
    ['timestamp(0)[]', ['2024-01-01T10:00:00'], ['2024-01-01T10:00:00.5']],
    ['interval(1)', '00:00:01.5', '00:00:01.55'],
    ['name', 'é'.repeat(31), 'é'.repeat(32)],
    ['"char"', 'e', 'é'],
  ])('refuses what a %s would round or cut', async (type, held, rounded) => {
    const db = await fresh(`CREATE TABLE t (v ${type})`);
    await expect(db.load('t', [{ v: held }, { v: rounded }], { mode: 'append' })).rejects.toMatchObject({
      code: 'BAD_VALUE',
      where: { row: 2 },
    });
    await db.load('t', [{ v: held }], { mode: 'append' });
    expect(await db.rows('t')).toEqual([[held]]);
  });

  test('moves sequences past the loaded ids, and never back', async () => {
    const db = await fresh('CREATE TABLE t (a serial, b bigint GENERATED ALWAYS AS IDENTITY (START 500))');
    await db.load('t', [{ a: 70, b: 80 }], { mode: 'append' });
    expect(await db.sql('INSERT INTO t DEFAULT VALUES RETURNING a, b::int')).toEqual([[71, 500]]);
  });

  test('keeps grants and triggers, and works for a user who may only insert', async () => {
    const db = await fresh(
      'CREATE TABLE t (id int)',
      "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF new.id = 13 THEN RAISE 'unlucky'; END IF; RETURN new; END $$",
      'CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION refuse()',
      "CREATE USER loader PASSWORD 'loader'",
      'GRANT INSERT ON t TO loader',
    );
    await db.load('t', [{ id: 1 }], { mode: 'replace' });
    const loader = helpersFor({ ...db, url: db.url.replace(/\/\/.*@/, '//loader:loader@') });
    await loader.load('t', [{ id: 2 }], { mode: 'append' });
    await expect(loader.load('t', [{ id: 3 }, { id: 13 }], { mode: 'append' })).rejects.toThrow(/row 2.*unlucky/);
    expect(await db.rows('t')).toEqual([[1], [2]]);
  });

  test('a deferred constraint fails before any target commits, and names the row', async () => {
    const db = await fresh('CREATE TABLE t (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)');
    const path = scratch({ 'in.csv': 'id\n1\n2\n1\n' });
    await expect(copy(path('in.csv'), [path('out.csv'), db.at('t')], { mode: 'append' })).rejects.toMatchObject({
      code: 'CONSTRAINT_VIOLATED',
      where: { line: 4 },
    });
  });

  test('names tables by schema, and lists partitions as their parent', async () => {
    const db = await fresh(
      'CREATE TABLE parts (id int) PARTITION BY RANGE (id)',
      'CREATE TABLE part PARTITION OF parts DEFAULT',
    );
    await db.load('parts', [{ id: 1 }], { mode: 'replace' });
    expect(codesOf(await db.load('Sales.Orders', [{ id: 2 }]))).toEqual(['SCHEMA_CREATED']);
    await db.load('"a.b"', [{ id: 3 }]);
    const result = await copy(db.url, scratch()('all.db'));
    expect(result.datasets.map(({ source }) => source.split('#')[1])).toEqual(['a.b', 'parts', 'Sales.Orders']);
    expect(await db.sql('SELECT id::int FROM "Sales"."Orders"')).toEqual([[2]]);
    await expect(db.load('n'.repeat(64), [{ id: 1 }])).rejects.toThrow(/63 bytes/);
  });

  test('pushes the selection, the limit and the cursor down', async () => {
    const db = await fresh('CREATE VIEW v AS SELECT n, 1 / (n - 5000) AS fails FROM generate_series(1, 9000) n');
    await expect(db.rows('v')).rejects.toThrow(/division by zero/);
    expect([(await db.rows('v', { select: ['n'] })).length, (await db.rows('v', { limit: 2 })).length]).toEqual([
      9000, 2,
    ]);
    await db.load('t', [{ n: 8000, fails: 0 }], { key: ['n'] });
    expect((await copy(db.at('v'), db.at('t'), { incremental: 'n' })).rowsRead).toBe(2001);
  });

  test('streams a long query with parameters', async () => {
    const { rows } = await readAll((await fresh()).url, {
      query: 'SELECT n, n % 2 = 0 FROM generate_series(1, $1::int) n',
      parameters: [30_000],
    });
    expect([rows.length, rows.at(-1)]).toEqual([30_000, [30_000, true]]);
  });

  test("connects as a knex instance does, and can join the caller's transaction", async () => {
    const db = await fresh('CREATE SCHEMA app');
    const instance = knex({ client: 'pg', connection: db.url, searchPath: ['app'], pool: { min: 0, max: 1 } });
    onTestFinished(() => instance.destroy());
    const store = fromKnex(instance);
    const path = scratch({ 'in.csv': 'id,why?,price,at\n1,x,0.12345678901234567891,2024-01-01T10:00:00.000001Z\n' });
    await copy(path('in.csv'), store.dataset('t').target());
    await store.close();
    const transaction = await instance.transaction();
    await copy(path('in.csv'), fromKnex(transaction).dataset('u').target(), { rename: { 'why?': 'why' } });
    await expect(db.rows('app.u')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    const inside = fromKnex(transaction).dataset('u');
    await expect(
      copy(scratch({ 'a.csv': 'at\n2024-01-01T10:00:00.1234567Z' })('a.csv'), inside.target({ mode: 'append' })),
    ).rejects.toThrow(/rounded/);
    const long = fromRecords([{ ['é'.repeat(32)]: 1 }]);
    await expect(copy(long, fromKnex(transaction).dataset('v').target())).rejects.toThrow(/would cut the name/);
    await transaction.commit();
    const expected = [[1, 'x', new Decimal('0.12345678901234567891'), '2024-01-01T10:00:00.000001Z']];
    expect([await db.rows('app.t'), await db.rows('app.u')]).toEqual([expected, expected]);
  });
});
