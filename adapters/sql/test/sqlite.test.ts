import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { copy, fromRecords, source, target } from 'decant';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';
import { codesOf, helpersFor, startLoad, type TestDatabase } from './database.ts';
import { sharedBehaviour } from './shared-behaviour.ts';

async function create(): Promise<TestDatabase> {
  const url = scratch()('test.db');
  return {
    url,
    async sql(...statements) {
      const handle = new Sqlite(url);
      try {
        const results = statements.map((text) => {
          const statement = handle.prepare(text);
          return statement.reader ? statement.raw().all() : statement.run() && [];
        });
        return results.at(-1) as unknown[][];
      } finally {
        handle.close();
      }
    },
  };
}

async function fresh(...statements: string[]) {
  const db = helpersFor(await create());
  if (statements.length > 0) await db.sql(...statements);
  return db;
}

describe('SQLite', () => {
  sharedBehaviour(create, '?');

  test('is known by its content, or by --format', async () => {
    const path = scratch({ 'text.db': 'a,b\n1,2\n'.repeat(64), 'text.data': `a,b\n${'1,2\n'.repeat(127)}` });
    await copy(fromRecords([{ a: 1 }]), path('data.bin#t'), { to: 'sqlite' });
    copyFileSync(path('data.bin'), path('other'));
    expect((await readAll(path('other'))).rows).toEqual([[1]]);
    expect((await readAll(path('text.data'))).facts.format).toBe('csv');
    await expect(readAll(path('text.db'))).rejects.toThrow(/not a SQLite database/);
  });

  test('creates no file for a reading, a dry run or a failed load', async () => {
    const db = await fresh();
    await expect(db.rows('t')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await db.load('t', [{ id: 1 }], { dryRun: true });
    await expect(db.load('t', [{ id: 1 }, { id: 1 }], { key: ['id'] })).rejects.toThrow(/row 2/);
    expect(readdirSync(dirname(db.url))).toEqual([]);
  });

  test("clears a killed run's staging file, but not a live one's", async () => {
    const db = await fresh('CREATE TABLE other (id)');
    const staging = () => readdirSync(dirname(db.url)).filter((name) => name.startsWith('.'));
    const kill = await startLoad(db.at('t'), 'create');
    await db.load('a', [{ id: 1 }]);
    expect(staging().map((name) => statSync(`${dirname(db.url)}/${name}`).mode & 0o777)).toEqual([0o600]);
    await kill();
    await db.load('b', [{ id: 1 }]);
    expect(staging()).toEqual([]);
  });

  test('two loads that both create the file both land', async () => {
    const db = await fresh();
    const outputs = ['a', 'b'].map((name) => target(db.at(name)));
    for (const output of outputs) await output.append({ id: 1 }).then(() => output.prepare());
    expect(existsSync(db.url)).toBe(false);
    for (const output of outputs) await output.commit();
    expect([await db.rows('a'), await db.rows('b')]).toEqual([[[1]], [[1]]]);
  });

  test('waits for a reader in the same process', async () => {
    const db = await fresh('CREATE TABLE t (id INTEGER)');
    const reader = new Sqlite(db.url);
    reader.exec('BEGIN; SELECT * FROM t');
    const onProgress = ({ phase }: { phase: string }) =>
      phase === 'committing' && setTimeout(() => reader.close(), 100);
    await db.load('t', [{ id: 1 }], { mode: 'append', onProgress });
    expect(await db.rows('t')).toEqual([[1]]);
  });

  test.each(['PRAGMA journal_mode = WAL', "PRAGMA encoding = 'UTF-16'"])(
    'writes to a database with %s',
    async (pragma) => {
      const db = await fresh(pragma, 'CREATE TABLE t (name TEXT) STRICT');
      await db.load('t', [{ name: 'Zoë 😀' }], { mode: 'append' });
      expect(await db.rows('t')).toEqual([['Zoë 😀']]);
    },
  );

  test("infers the columns that are untyped or don't conform, and keeps their key", async () => {
    const db = await fresh(
      'CREATE TABLE t (id, part INTEGER, n INTEGER, day DATE, at TIMESTAMP, epoch DATETIME, ok BOOLEAN, doc JSON, PRIMARY KEY (id, part))',
      `INSERT INTO t VALUES (1, 1, 5, '2024-01-31', '2024-01-31 10:00:00', 1700000000, 1, '{"a":1}'), (2, 1, '', '0000-00-00', NULL, NULL, 0, '7')`,
    );
    const back = await readAll(db.at('t'));
    expect(back.types).toEqual(['integer', 'integer', 'json', 'string', 'datetime', 'integer', 'boolean', 'json']);
    expect(back.rows).toEqual([
      [1, 1, 5, '2024-01-31', '2024-01-31T10:00:00', 1_700_000_000, true, { a: 1 }],
      [2, 1, '', '0000-00-00', null, null, false, 7],
    ]);
    expect(back.fields.map(({ primaryKey }) => primaryKey).slice(0, 2)).toEqual([1, 2]);
  });

  test.each([
    ['2024-01-31 10:00:00', '2024-01-31T10:00:00'],
    ['2024-01-31T10:00:00.000Z', '2024-01-31T12:00:00+02:00'],
  ])('spells times as the column does, so that the key %s is found', async (stored, incoming) => {
    const db = await fresh(
      'CREATE TABLE t (at DATETIME PRIMARY KEY, n INTEGER)',
      `INSERT INTO t VALUES ('${stored}', 1)`,
    );
    await db.load('t', [{ at: incoming, n: 2 }], { mode: 'upsert' });
    expect(await db.sql('SELECT * FROM t')).toEqual([[stored, 2]]);
  });

  test('refuses text that is not UTF-8', async () => {
    const db = await fresh('CREATE TABLE t (name TEXT)', "INSERT INTO t VALUES ('kept \ufffd')");
    expect(await db.rows('t')).toEqual([['kept \ufffd']]);
    await db.sql("INSERT INTO t VALUES (CAST(x'5a6feb' AS TEXT))");
    await expect(db.rows('t')).rejects.toMatchObject({ code: 'BAD_ENCODING', where: { row: 2, field: 'name' } });
  });

  test('reads a whole table as it does value by value, every double and integer exactly', async () => {
    const db = await fresh(
      `CREATE TABLE t (rowid TEXT, n INTEGER, x REAL, d NUMERIC, ok BOOLEAN, at DATETIME, b BLOB,
        list TEXT AS (json_array(n)))`,
    );
    const columns = [
      fc.string({ unit: fc.constantFrom(...'"\\\0\x1f\n,]né😀u'), maxLength: 300, size: 'max' }),
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      fc.double({ noNaN: true }),
      fc.oneof(
        fc.double({ noNaN: true }),
        fc.integer().map((cents) => cents / 100),
      ),
      fc.bigInt(0n, 1n),
      fc.constantFrom('2024-02-29 10:00:00', '2024-02-29T10:00:00.50'),
      fc.uint8Array(),
    ];
    const handle = new Sqlite(db.url);
    const insert = handle.prepare('INSERT INTO t (_rowid_, rowid, n, x, d, ok, at, b) VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
    const rows = fc.sample(fc.tuple(...columns.map((values) => fc.option<unknown>(values))), {
      seed: 1,
      numRuns: 6000,
    });
    const rowids = [-(2n ** 63n), 2n ** 63n - 1n];
    handle.transaction(() => rows.map((row, index) => insert.run(rowids[index] ?? index * 7, ...row)))();
    handle.close();
    const path = scratch();
    // A limit takes the other way.
    await copy(db.at('t'), path('whole.ndjson'));
    await copy(db.at('t'), path('limited.ndjson'), { limit: rows.length });
    expect(readFileSync(path('whole.ndjson'), 'utf8')).toBe(readFileSync(path('limited.ndjson'), 'utf8'));
    expect((await collect(source(db.at('t')).batches())).length).toBeGreaterThan(1);
  });

  test('a table with a damaged page is an error, not a short table', async () => {
    const db = await fresh(
      'CREATE TABLE t (text TEXT)',
      'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) INSERT INTO t SELECT hex(zeroblob(50)) FROM n',
    );
    writeFileSync(db.url, readFileSync(db.url).fill(0, statSync(db.url).size - 4096));
    await expect(db.rows('t')).rejects.toThrow(/malformed|damaged/);
  });

  test('a source that is closed while it is read is an error, not a short table', async () => {
    const db = await fresh(
      'CREATE TABLE t (text TEXT)',
      'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) INSERT INTO t SELECT hex(zeroblob(5000)) FROM n',
    );
    const input = source(db.at('t'));
    const batches = input.batches();
    await batches.next();
    const closing = input.close();
    await expect(collect(batches)).rejects.toThrow(/closed/);
    await closing;
  });

  test('a batch stays small when the rows become long', async () => {
    const db = await fresh(
      'CREATE TABLE t (text TEXT)',
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5200)
       INSERT INTO t SELECT iif(i <= 5000, 'a', hex(zeroblob(50000))) FROM n`,
    );
    const batches = await collect(source(db.at('t')).batches());
    const sizes = batches.map(({ columns }) => columns[0].values().join('').length);
    expect([sizes.reduce((sum, size) => sum + size), Math.max(...sizes) < 2e6]).toEqual([20_005_000, true]);
  });

  test('stores text and numbers of one field as they are', async () => {
    const db = await fresh();
    await db.load('t', [{ title: 'Up' }, { title: 1776 }, { title: '007' }]);
    expect(await db.sql('SELECT typeof(title) FROM t')).toEqual([['text'], ['integer'], ['text']]);
  });

  test("refuses what a column's affinity would change", async () => {
    const db = await fresh('CREATE TABLE t (code STRING, price DECIMAL(38,18), n INTEGER, x REAL)');
    for (const text of ['code\n007', 'price\n0.12345678901234567891', 'n\n9223372036854775808', 'x\nNaN']) {
      await expect(db.loadCsv('t', text, { mode: 'append' })).rejects.toMatchObject({
        code: 'BAD_VALUE',
        where: { line: 2 },
      });
    }
  });

  test('overrides a constraint that would skip rows', async () => {
    const db = await fresh('CREATE TABLE t (id INTEGER UNIQUE ON CONFLICT IGNORE)');
    await expect(db.load('t', [{ id: 1 }, { id: 1 }], { mode: 'append' })).rejects.toThrow(/row 2/);
  });

  test('names the row that breaks a deferred foreign key', async () => {
    const db = await fresh(
      'CREATE TABLE p (id INTEGER PRIMARY KEY)',
      'INSERT INTO p VALUES (1)',
      'CREATE TABLE t (p INTEGER REFERENCES p DEFERRABLE INITIALLY DEFERRED)',
    );
    await expect(db.load('t', [{ p: 1 }, { p: 2 }, { p: 1 }], { mode: 'append' })).rejects.toThrow(/row 2/);
  });

  test('widening keeps children, views, triggers, collations and the counter', async () => {
    const db = await fresh(
      `CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, -- the key, (really)
        "a, b" INT CHECK ("a, b" > 0), code TEXT COLLATE NOCASE UNIQUE)`,
      'CREATE TABLE child (t REFERENCES t ON DELETE CASCADE)',
      'CREATE TABLE log (id)',
      'CREATE VIEW v AS SELECT "a, b" FROM t',
      'CREATE TRIGGER logs AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.id); END',
      "INSERT INTO t VALUES (1, 1, 'a'), (50, 1, 'b')",
      'DELETE FROM t WHERE id = 50',
      'INSERT INTO child VALUES (1)',
    );
    await db.load('t', [{ 'a, b': 1.5, code: 'c' }], { mode: 'append', evolve: true });
    expect([await db.rows('v'), await db.rows('child'), await db.rows('log')]).toEqual([
      [[1], [1.5]],
      [[1]],
      [[1], [50], [51]],
    ]);
    await expect(db.load('t', [{ code: 'A' }], { mode: 'append' })).rejects.toThrow(/UNIQUE/);
    expect(await db.sql('PRAGMA integrity_check')).toEqual([['ok']]);
  });

  test('a dry run warns of digits that may not fit', async () => {
    const result = await (await fresh()).loadCsv('t', 'n\n123456789012345678901\n', { dryRun: true });
    expect(codesOf(result)).toEqual(['TYPE_TOO_NARROW']);
  });

  test('refuses a note from a later version, and ignores a garbled one', async () => {
    const db = await fresh(
      'CREATE TABLE later (a TEXT /* decant:2 {} */)',
      'CREATE TABLE garbled (a TEXT /* decant:1 {"type */)',
    );
    await expect(db.rows('later')).rejects.toThrow(/Upgrade/);
    expect((await readAll(db.at('garbled'))).types).toEqual(['string']);
  });
});
