import { AsyncLocalStorage } from 'node:async_hooks';
import { publishSql, sqlChannel } from '@decant/core';
import { copy, Decimal, execute, fromRecords, pipeline, query, sample, source, sql, target } from 'decant';
import { Temporal } from 'temporal-polyfill';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';
import { startMysql } from '../../../test/servers/mysql.ts';
import { startPostgres } from '../../../test/servers/postgres.ts';
import { lacks, type TestServer } from '../../../test/servers/server.ts';
import { outputOf, watchSql } from './outside-helpers.ts';

const numbered = (count: number) => Array.from({ length: count }, (_, index) => ({ id: index + 1 }));
const idsOf = (rows) => rows.map(({ id }) => id);
const run = (...steps: unknown[]) => pipeline(steps).run();
const AWKWARD = `it's "a" \\ ? $1 -- 😀`;

const startSqlite = async (): Promise<TestServer> => ({
  createDatabase: async () => scratch()('shop.db'),
  stop: async () => {},
});

for (const { store, start, isMissing, sleep, sleepers } of [
  { store: 'SQLite', start: startSqlite, isMissing: false },
  {
    store: 'PostgreSQL',
    start: startPostgres,
    isMissing: lacks('postgres'),
    sleep: 'SELECT pg_sleep(50)',
    sleepers: "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
  },
  {
    store: 'MySQL',
    start: startMysql,
    isMissing: lacks('mysqld'),
    sleep: 'SELECT SLEEP(50)',
    sleepers: "SELECT id FROM information_schema.processlist WHERE state = 'User sleep'",
  },
]) {
  describe.skipIf(isMissing)(store, () => {
    let server: TestServer;
    let db: string;
    beforeAll(async () => {
      server = await start();
    }, 120_000);
    afterAll(() => server?.stop());
    beforeEach(async () => {
      db = await server.createDatabase();
      await run(execute(db, 'CREATE TABLE log (id INTEGER PRIMARY KEY)'));
    });
    const column = async (text: string) => (await readAll(db, { query: text })).rows.flat();
    const logged = () => column('SELECT id FROM log ORDER BY id');
    const logging = (options = {}) =>
      execute(db, (rows) => sql`INSERT INTO log VALUES ${rows.map(({ id }) => [id])}`, { batchSize: 2, ...options });

    test("a query for each batch gives rows of the store's types, and null skips a batch", async () => {
      const orders = numbered(7).map(({ id }) => ({ id, day: `2020-01-0${id}`, price: id / 4, note: AWKWARD }));
      await copy(fromRecords(orders), `${db}#orders`);
      const lookUp = (rows) =>
        rows[0].id === 3 ? null : sql`SELECT * FROM orders WHERE id IN (${idsOf(rows)}) ORDER BY id`;
      const { types, rows } = await outputOf(fromRecords(numbered(5)), query(db, lookUp, { batchSize: 2 }));
      expect(types).toEqual(['integer', 'date', 'float', 'string']);
      expect(rows).toEqual([0, 1, 4].map((index) => Object.values(orders[index])));
    });

    test('values arrive unchanged, and tell near neighbours apart in a list', async () => {
      const fields = [
        { name: 'big', type: 'integer' },
        { name: 'exact', type: 'decimal', precision: 25, scale: 5 },
        { name: 'ratio', type: 'float' },
        { name: 'day', type: 'date' },
        { name: 'local', type: 'datetime' },
        { name: 'at', type: 'timestamp' },
        { name: AWKWARD.slice(0, 14), type: 'string' },
        { name: 'bytes', type: 'binary' },
        { name: 'tags', type: 'json' },
      ] as const;
      const near = [9007199254740992n, new Decimal('12345678901234567890.12344'), 0.3, '2020-01-30'];
      await copy(fromRecords([[...near, null, '2020-01-01T00:00:00Z', 'x', null, null]], { fields }), `${db}#t`);
      const values = [
        9007199254740993n,
        new Decimal('12345678901234567890.12345'),
        0.1 + 0.2,
        Temporal.PlainDate.from('2020-01-31'),
        Temporal.PlainDateTime.from('2020-01-31T01:02:03.000004'),
        new Date('2020-01-31T09:00:00.123+09:00'),
        AWKWARD,
        new Uint8Array([0, 255]),
        sql.typed([1, 'a'], 'json'),
      ];
      await run(execute(db, sql`INSERT INTO t VALUES (${sql.join(values)})`));
      const times = ['2020-01-31', '2020-01-31T01:02:03.000004', '2020-01-31T00:00:00.123Z'];
      for (const [index, { name }] of fields.slice(0, -1).entries()) {
        const [field, value] = [sql.identifier(name), values[index]];
        const { rows } = await outputOf(
          query(db, sql`SELECT * FROM t WHERE ${field} IN ${[value, value]} AND ${field} = ${value}`),
        );
        expect(rows, name).toEqual([[...values.slice(0, 3), ...times, AWKWARD, values[7], [1, 'a']]]);
      }
    });

    test('a list may be as long as the store allows, and no longer', async () => {
      const most = store === 'SQLite' ? 32_766 : 65_535;
      const among = (count: number) => query(db, sql`SELECT id FROM log WHERE id IN (${idsOf(numbered(count))})`);
      await run(execute(db, sql`INSERT INTO log VALUES (${most})`));
      expect((await outputOf(among(most))).rows).toEqual([[most]]);
      await expect(outputOf(among(most + 1))).rejects.toThrow(`${store} takes`);
    });

    test("a query can't write, and all must give the same fields", async () => {
      await expect(outputOf(query(db, 'INSERT INTO log VALUES (1)'))).rejects.toThrow();
      expect(await logged()).toEqual([]);
      const differing = query(db, ([{ id }]) => sql`SELECT id AS ${sql.identifier(`n${id}`)} FROM log`, {
        batchSize: 1,
      });
      await expect(outputOf(fromRecords(numbered(2)), differing)).rejects.toMatchObject({ code: 'FIELD_MISMATCH' });
    });

    test('by default statements run after the commit, and see what it wrote', async () => {
      const marking = execute(db, (rows) => sql`INSERT INTO log SELECT id FROM copied WHERE id IN ${idsOf(rows)}`);
      await run(fromRecords(numbered(3)), marking, target(`${db}#copied`));
      expect(await logged()).toEqual([1, 2, 3]);
    });

    test('a failed run undoes nothing that ran immediately, and runs nothing else', async () => {
      const failing = () => Promise.reject(new Error('No good.'));
      await expect(run(fromRecords(numbered(3)), logging(), failing, target(`${db}#copied`))).rejects.toThrow(
        'No good.',
      );
      expect(await logged()).toEqual([]);
      await expect(
        run(fromRecords(numbered(3)), logging({ when: 'immediately' }), failing, target(`${db}#copied`)),
      ).rejects.toThrow('No good.');
      expect(await logged()).toEqual([1, 2, 3]);
    });

    test('a failed statement takes the others of its transaction with it', async () => {
      const repeating = () => fromRecords([...numbered(3), { id: 1 }]);
      const error = await run(repeating(), logging(), target(`${db}#a`)).catch((error) => error);
      expect([error.code, error.message]).toEqual(['PARTIAL_COMMIT', expect.stringContaining('had been committed')]);
      expect([await logged(), await column('SELECT COUNT(*) FROM a')]).toEqual([[], [4]]);
      await expect(run(repeating(), logging({ when: 'immediately' }), target(`${db}#b`))).rejects.toMatchObject({
        code: 'CONSTRAINT_VIOLATED',
      });
      expect(await logged()).toEqual([1, 2]);
      await expect(readAll(`${db}#b`)).rejects.toMatchObject({ code: 'NOT_FOUND' });
    });

    test('a source, a statement, a query and a target share one database', async () => {
      await copy(fromRecords(numbered(20_000)), `${db}#users`);
      await run(
        source(`${db}#users`),
        logging({ when: 'immediately', batchSize: 1000 }),
        query(db, (rows) => sql`SELECT id + 20000 AS id FROM log WHERE id IN ${idsOf(rows)}`),
        target(`${db}#log`, { mode: 'append' }),
      );
      expect(await column('SELECT COUNT(*) FROM log')).toEqual([40_000]);
    });

    test('fixed statements run in the order of their steps, and before a later query', async () => {
      const now = (text: string) => execute(db, text, { when: 'immediately' });
      const { rows } = await outputOf(
        now('INSERT INTO log VALUES (1)'),
        now('UPDATE log SET id = id + 1'),
        query(db, 'SELECT id FROM log'),
      );
      expect(rows).toEqual([[2]]);
    });

    test('a reader that stops early neither holds up a target nor hides rows from a statement', async () => {
      await copy(fromRecords(numbered(100_000)), `${db}#users`);
      await run(query(db, 'SELECT id FROM users ORDER BY id'), sample(2), target(`${db}#few`));
      expect(await column('SELECT id FROM few')).toEqual([1, 2]);
      await run(fromRecords(numbered(13_000)), logging({ batchSize: 1000 }), sample(2), target(`${db}#fewer`));
      expect(await column('SELECT COUNT(*) FROM log')).toEqual([13_000]);
    });

    test('transactions are its own, unless it is told to have none', async () => {
      for (const statement of ['BEGIN', '/* now */ -- do it\nEND']) {
        await expect(run(execute(db, statement, { transaction: false }))).rejects.toThrow("can't begin or end");
      }
      await run(
        execute(db, ['INSERT INTO log VALUES (1)', store === 'MySQL' ? 'ANALYZE TABLE log' : 'VACUUM'], {
          transaction: false,
        }),
      );
      expect(await logged()).toEqual([1]);
    });

    test('every statement of a load is published, in its own context and without its values', async () => {
      const context = new AsyncLocalStorage<string>();
      const contexts = new Set();
      const note = () => void contexts.add(context.getStore());
      const messages = watchSql();
      sqlChannel.subscribe(note);
      onTestFinished(() => void sqlChannel.unsubscribe(note));
      await context.run('ours', async () => {
        await copy(fromRecords([{ name: 'private' }]), `${db}#people`);
        await outputOf(query(db, sql`SELECT name FROM people WHERE name = ${'private'}`));
      });
      const text = messages.map(({ sql }) => sql).join('\n');
      for (const part of [/^CREATE TABLE/m, /^(COPY|INSERT)/m, /^COMMIT/m, /WHERE name = (\?|\$1)/])
        expect(text).toMatch(part);
      expect(text).not.toMatch(/private|information_schema|pg_class|sqlite_schema|pragma/i);
      expect([new Set(messages.map(({ store }) => store)), contexts]).toEqual([new Set([store]), new Set(['ours'])]);
    });

    if (!sleep) return;

    test('one connection serves all the queries', async () => {
      const own = store === 'MySQL' ? sql`SELECT CONNECTION_ID()` : sql`SELECT pg_backend_pid()`;
      const { rows } = await outputOf(
        fromRecords(numbered(4)),
        query(db, () => own, { batchSize: 1 }),
      );
      expect(rows).toEqual(Array(4).fill(rows[0]));
    });

    test.each(['query', 'execute'])('a signal has the server stop a slow %s', async (kind) => {
      const stop = new AbortController();
      const step = kind === 'query' ? query(db, sleep) : execute(db, ['INSERT INTO log VALUES (1)', sleep]);
      const steps = kind === 'query' ? [step, target(scratch()('out.csv'))] : [step];
      const outcome = pipeline(steps)
        .run({ signal: stop.signal })
        .catch((error) => error);
      await vi.waitFor(async () => expect(await column(sleepers)).toHaveLength(1), 20_000);
      stop.abort();
      expect((await outcome).message).toContain('Stopped before the end');
      await vi.waitFor(async () => expect(await column(sleepers)).toEqual([]), 20_000);
      expect(await logged()).toEqual([]);
    });

    test('a time that would be rounded is refused before anything is committed', async () => {
      const step = execute(db, sql`SELECT ${Temporal.Instant.from('2020-01-01T00:00:00.123456789Z')}`);
      await expect(run(step)).rejects.toMatchObject({ code: 'BAD_VALUE' });
    });
  });
}

describe('the sql tag', () => {
  test.each([
    [() => sql`SELECT ${undefined}`, 'undefined'],
    [() => sql`WHERE id IN (${[]})`, 'empty list'],
    [() => sql`SET tags = ${['a']}`, 'only follow IN or VALUES'],
    [() => sql`INSERT INTO t VALUES (${['a']})`, 'only follow IN or VALUES'],
    [() => sql`WHERE name LIKE '%${'a'}%'`, 'between quotes'],
    [() => sql`SELECT 1 -- ${'a'}`, 'in a comment'],
    [() => sql('SELECT 1'), 'a tag for a template'],
    [() => sql(['SELECT 1']), 'a tag for a template'],
    [() => sql.join([1, 2], ' OR '), 'a separator such as'],
    [() => sql.typed('1.5', 'integer'), 'not an integer'],
    [() => sql`SELECT ${'\ud83d'}`, 'surrogate'],
  ])('refuses %s', (make, message) => expect(make).toThrow(message));

  test('takes quotes and comments that are closed, and an object that imitates it as a value', async () => {
    const imitation = { parts: ['1'] };
    const text = sql`SELECT 'it''s' || '\\' AS "a'b", /* ' */ ${imitation} AS b -- it's
      , ${1} AS c WHERE (1, 2) IN (VALUES ${[[1, 2]]}) AND (${sql.join([sql`0`, sql`${true}`], sql` OR `)})`;
    expect((await outputOf(query(scratch()('none.db'), text))).rows).toEqual([["it's\\", '{"parts":["1"]}', 1]]);
  });

  test.each([query, execute])('a function that returns a plain string is refused by %o', async (step) => {
    const steps = [fromRecords(numbered(1)), step(scratch()('a.db'), ([{ id }]) => `SELECT ${id}`)];
    await expect(outputOf(...steps)).rejects.toThrow('A plain string is refused');
  });
});

test("SQLite's expressions get a type from the results of all the queries", async () => {
  const step = query(scratch()('none.db'), ([{ n }]) => sql`SELECT ${n} AS n`, { batchSize: 1 });
  const { types, rows } = await outputOf(fromRecords([{ n: null }, { n: 1 }, { n: 2.5 }]), step);
  expect([types, rows.flat()]).toEqual([['float'], [null, 1, 2.5]]);
});

test('a store that runs no SQL is refused before any target is written', async () => {
  const path = scratch({ 'a.csv': 'a\n1\n' });
  await expect(run(source(path('a.csv')), execute(path('a.csv'), 'SELECT 1'), target(path('b.csv')))).rejects.toThrow(
    "can't run SQL",
  );
  await expect(readAll(path('b.csv'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.each([
  ["ALTER ROLE ann PASSWORD 'it''s secret' LOGIN", 'ALTER ROLE ann PASSWORD *** LOGIN'],
  [
    "CREATE USER ann IDENTIFIED WITH sha256_password BY 'secret'",
    'CREATE USER ann IDENTIFIED WITH sha256_password BY ***',
  ],
  [
    "SELECT dblink('host=a password=secret', 'postgres://ann:secret@a/b')",
    "SELECT dblink('host=a password=***', 'postgres://ann:***@a/b')",
  ],
  ['SELECT "password", "name" FROM users', 'SELECT "password", "name" FROM users'],
  [`id IN (${Array(5000).fill('?').join(', ')}) LIMIT 1`, 'id IN (?, …, ?) LIMIT 1'],
  ['x'.repeat(5000), `${'x'.repeat(2000)}…`],
])('published SQL has no passwords, and is short: %#', (statement, shown) => {
  const messages = watchSql();
  publishSql('Any', statement);
  expect(messages).toEqual([{ store: 'Any', sql: shown }]);
});
