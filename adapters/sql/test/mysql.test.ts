import { copy, fromRecords } from 'decant';
import knex from 'knex';
import mysql from 'mysql2/promise';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { readAll } from '../../../test/helpers.ts';
import { startMysql } from '../../../test/servers/mysql.ts';
import { eventually, lacks, type TestServer } from '../../../test/servers/server.ts';
import { fromKnex } from '../src/index.ts';
import { helpersFor, numbers, startLoad, type TestDatabase } from './database.ts';
import { serverBehaviour } from './server-behaviour.ts';
import { sharedBehaviour } from './shared-behaviour.ts';

describe.skipIf(lacks('mysqld'))('MySQL', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startMysql();
  }, 120_000);
  afterAll(() => server?.stop());

  async function create(): Promise<TestDatabase> {
    const url = await server.createDatabase();
    return {
      url,
      async sql(...statements) {
        const connection = await mysql.createConnection({
          uri: url,
          rowsAsArray: true,
          dateStrings: true,
          allowPublicKeyRetrieval: true,
        });
        try {
          let rows: unknown;
          for (const statement of statements) [rows] = await connection.query(statement);
          return rows as unknown[][];
        } finally {
          await connection.end();
        }
      },
    };
  }

  async function fresh(...statements: string[]) {
    const db = helpersFor(await create());
    await db.sql(...statements);
    return db;
  }

  sharedBehaviour(create, '?');
  serverBehaviour(create, async (db) => {
    const others = await db.sql(
      'SELECT ID FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID()',
    );
    // One may have ended by itself.
    for (const [id] of others) await db.sql(`KILL ${id}`).catch(() => {});
  });

  test('reads its own types exactly, and takes them back', async () => {
    const db = await fresh(
      `CREATE TABLE t (a BIGINT UNSIGNED COMMENT 'How many', b FLOAT, c BIT(1), d BIT(12), e YEAR, f ENUM('x', 'it''s'), g JSON,
        h TIMESTAMP(3) NULL, i BOOLEAN, j TINYINT(1), k TIME, l DECIMAL(6,2) ZEROFILL, m VARCHAR(9) CHARACTER SET latin1, n POINT)`,
      `INSERT INTO t VALUES (18446744073709551615, 1.2345678, 1, 300, 2024, 'it''s', '{"n": [1, 2.5]}', '2024-01-01 00:00:00.5',
        TRUE, 7, '-100:00:00', 1.5, 'Zoë', POINT(1, 2))`,
    );
    const expected = [
      2n ** 64n - 1n,
      1.2345678,
      true,
      300,
      2024,
      "it's",
      { n: [1, 2.5] },
      '2024-01-01T03:30:00.5Z',
      true,
      7,
      '-100:00:00',
      1.5,
      'Zoë',
      expect.any(Uint8Array),
    ];
    await copy(db.at('t'), db.at('u'));
    await copy(db.at('u'), db.at('t'), { mode: 'replace', select: [...'abcdefghijlmn'] });
    expect([await db.rows('u'), await db.rows('t')]).toEqual([[expected], [expected.with(10, null)]]);
    expect(await db.sql('SELECT ST_AsText(n) FROM t')).toEqual([['POINT(1 2)']]);
    expect((await readAll(db.at('u'))).fields[0].description).toBe('How many');
  });

  test('names the row of a zero date, or reads it as text', async () => {
    const db = await fresh(
      'CREATE TABLE t (id INT, day DATE, at DATETIME)',
      "INSERT INTO t VALUES (1, NULL, NULL), (2, '2024-00-00', '0000-00-00')",
    );
    for (const field of ['day', 'at']) {
      await expect(db.rows('t', { select: [field] })).rejects.toMatchObject({
        code: 'BAD_VALUE',
        where: { row: 2, field },
      });
    }
    expect((await db.rows('t', { types: { day: 'string', at: 'string' } }))[1]).toEqual([
      2,
      '2024-00-00',
      '0000-00-00T00:00:00',
    ]);
  });

  test.each([
    ['CHAR(5)', 'a '],
    ['TINYTEXT', 'é'.repeat(200)],
    ['TEXT CHARACTER SET latin1', '😀'],
    ["ENUM('a', 'b')", '2'],
    ["SET('a', 'b')", 'b,a'],
    ["SET('a', 'b')", 'a,a'],
    ['YEAR', 24],
    ['INT UNSIGNED', -1],
    ['FLOAT', 0.123456789],
    ['DOUBLE(6,2)', 0.125],
    ['DOUBLE', Number.NaN],
    ['BINARY(4)', Uint8Array.of(1)],
    ['TIMESTAMP NULL', '1950-01-01T00:00:00Z'],
  ])('refuses what %s would change, and names the row and field', async (type, value) => {
    const db = await fresh(`CREATE TABLE t (v ${type})`);
    const records = [...numbers(9).map(() => ({ v: null })), { v: value }];
    await expect(db.load('t', records, { mode: 'append' })).rejects.toMatchObject({
      code: 'BAD_VALUE',
      where: { row: 10, field: 'v' },
    });
  });

  test('reads the ends of each range, and what zeros pad', async () => {
    const ends = {
      TINYINT: [-128, 127],
      'TINYINT(1) UNSIGNED': [2, 255],
      MEDIUMINT: [-8_388_608, 8_388_607],
      'INT UNSIGNED ZEROFILL': [0, 4_294_967_295],
      BIGINT: [-(2n ** 63n), 2 ** 53 - 1],
      'DECIMAL(9,0)': [-100, 100],
      'DECIMAL(9,3) ZEROFILL': [0, 100.5],
      'TIME(6)': ['00:00:00', '23:59:59.00001'],
      'DATETIME(6)': ['0001-01-01T00:00:00', '9999-12-31T23:59:59.999999'],
      "ENUM('', 'a\\nb')": ['', 'a\nb'],
      MEDIUMTEXT: ["\\'\0;".repeat(70), 'é'.repeat(40_000)],
    };
    const db = await fresh(`CREATE TABLE t (${Object.keys(ends).map((type, index) => `c${index} ${type}`)})`);
    const rows = [0, 1].map((row) => Object.values(ends).map((values) => values[row]));
    const records = rows.map((row) => Object.fromEntries(row.map((value, index) => [`c${index}`, value])));
    await db.load('t', records, { mode: 'append' });
    await copy(db.at('t'), db.at('u'));
    expect([await db.rows('t'), await db.rows('u')]).toEqual([rows, rows]);
  });

  test.each([
    ['TEXT CHARSET ucs2', "x'd800'", 'BAD_ENCODING'],
    [`TEXT COMMENT '/* decant:1 {"type":"json"} */'`, "'{'", 'BAD_VALUE'],
  ])('names the row of what another program has put in %s', async (type, value, code) => {
    const db = await fresh(`CREATE TABLE t (v ${type})`, `INSERT INTO t VALUES ('1'), (${value})`);
    await expect(db.rows('t')).rejects.toMatchObject({ code, where: { row: 2, field: 'v' } });
  });

  test("loads and widens a table whatever a session's mode and character set", async () => {
    const db = await fresh('CREATE TABLE t (id TINYINT NOT NULL DEFAULT 7, name TEXT CHARSET utf8mb4)');
    const settings = "SET NAMES latin1, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_quote_show_create = 0";
    const instance = knex({
      client: 'mysql2',
      connection: `${db.url}?allowPublicKeyRetrieval=true`,
      pool: { afterCreate: (connection, done) => connection.query(settings, done) },
    });
    onTestFinished(() => instance.destroy());
    const store = fromKnex(instance);
    const table = store.dataset('t');
    await copy(fromRecords([{ id: 300, name: '\\ 😀' }]), table.target({ mode: 'append', evolve: true }));
    await db.sql("INSERT INTO t (name) VALUES ('a')");
    expect((await readAll(table.source())).rows).toEqual([
      [300, '\\ 😀'],
      [7, 'a'],
    ]);
    await store.close();
  });

  test('keeps the id 0, and numbers on from the loaded ids', async () => {
    const db = await fresh('CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)');
    await db.load('t', [{ id: 0 }, { id: 3_000_000_000 }], { mode: 'append', evolve: true });
    await db.sql('INSERT INTO t VALUES (NULL)');
    expect(await db.rows('t')).toEqual([[0], [3_000_000_000], [3_000_000_001]]);
  });

  test("refuses keys that the table's collation takes as one", async () => {
    const db = await fresh('CREATE TABLE t (code VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY)');
    await expect(db.load('t', [{ code: 'a' }, { code: 'A' }], { mode: 'upsert' })).rejects.toThrow(/rows 1 and 2/);
  });

  test('refuses a table that has no transactions', async () => {
    const db = await fresh('CREATE TABLE t (id INT) ENGINE = MyISAM');
    await expect(db.load('t', [{ id: 1 }], { mode: 'append' })).rejects.toThrow(/MyISAM/);
  });

  test("drops a killed run's staging table, but not a live one's", async () => {
    const db = await fresh();
    const staging = async () => (await db.sql("SHOW TABLES LIKE 'decant%'")).length;
    const kill = await startLoad(db.at('t'), 'create');
    await db.load('a', [{ id: 1 }]);
    expect(await staging()).toBe(1);
    await kill();
    // The server needs a moment to notice.
    await eventually(async () => {
      await db.load('a', [{ id: 1 }], { mode: 'append' });
      expect(await staging()).toBe(0);
    });
  });

  test('connects as a knex instance does', async () => {
    const db = await fresh();
    const instance = knex({ client: 'mysql2', connection: `${db.url}?allowPublicKeyRetrieval=true` });
    onTestFinished(() => instance.destroy());
    await db.load('t', [{ id: 2n ** 62n + 1n, day: '2024-01-31' }]);
    const store = fromKnex(instance);
    await copy(store.dataset('t').source(), store.dataset('u').target());
    await store.close();
    expect(await db.rows('u')).toEqual([[2n ** 62n + 1n, '2024-01-31']]);
  });
});
