// SQLite's columns, the arrays in which a whole table is read, and its CREATE TABLE statements.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { parseCreateTable } from '../../adapters/sql/src/sqlite/definition.ts';
import { DecantError, source } from '../../src/index.ts';
import { anyOf } from '../any-of.ts';
import { mutated } from '../mutations.ts';
import { roundTrips, texts } from '../sql-columns.ts';
import { fuzzTarget, orRefusal, outcomeOf, readTable } from '../target.ts';

const folder = mkdtempSync(join(tmpdir(), 'decant-fuzz-'));
const path = join(folder, 'fuzz.db');
const database = new Sqlite(path);
database.pragma('synchronous = OFF');

const columns = roundTrips(path, (sql) => database.exec(sql), {
  string: ['TEXT', 'VARCHAR(2)'],
  integer: ['INTEGER', 'BIGINT'],
  decimal: ['NUMERIC', 'DECIMAL(8,2)'],
  float: ['REAL'],
  boolean: ['BOOLEAN'],
  date: ['DATE'],
  time: ['TIME'],
  datetime: ['DATETIME', 'TIMESTAMP'],
  timestamp: ['TIMESTAMPTZ'],
  json: ['JSON'],
  binary: ['BLOB'],
});

const TYPES = ['TEXT', 'INTEGER', 'NUMERIC', 'REAL', 'BOOLEAN', 'DATE', 'TIME', 'DATETIME', 'TIMESTAMPTZ', 'JSON', ''];
const TIMES = ['2024-02-29', '10:00:00', '2024-02-29 10:00:00', '2024-02-29T10:00:00.50', '2024-02-29T10:00:00Z'];
const anyBits = fc.uint8Array({ minLength: 8, maxLength: 8 }).map((bytes) => Buffer.from(bytes).readDoubleLE());
const shortDecimals = fc.tuple(fc.maxSafeInteger(), fc.nat(22)).map(([whole, scale]) => Number(`${whole}e-${scale}`));
const stored = [
  texts,
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  fc.bigInt(0n, 1n),
  fc.oneof(fc.double(), fc.noBias(anyBits), shortDecimals),
  fc.constantFrom(...TIMES),
  mutated(fc.constantFrom(...TIMES), [...'0129 TZ:-']).map(String),
  fc.uint8Array(),
];

/** A limit makes it read value by value, through the library. */
const scans = fuzzTarget(
  fc.record({
    type: fc.constantFrom(...TYPES),
    values: fc
      .nat(stored.length - 1)
      .chain((kind) => fc.array(fc.option(stored[kind]), { maxLength: 400, size: 'max' })),
    isCast: fc.boolean(),
  }),
  async ({ type, values, isCast }) => {
    database.exec(`DROP TABLE IF EXISTS t; CREATE TABLE t (v ${type}, n INTEGER)`);
    const insert = database.prepare(`INSERT INTO t VALUES (${isCast ? 'CAST(? AS TEXT)' : '?'}, 1)`);
    database.transaction(() => values.map((value) => insert.run(value)))();
    const read = async (limit?: number) => {
      const table = await orRefusal(() => readTable(source(`${path}#t`, { limit })));
      return table instanceof DecantError ? table.message : table;
    };
    const whole = await read();
    assert.deepEqual(whole, await read(1000));
    return typeof whole === 'string' ? 'refused' : 'agrees';
  },
);

const STATEMENT = `CREATE TABLE t ( -- a, (b
  id INTEGER PRIMARY KEY /* decant:1 {"unit":"€","spelling":{"order":"dmy"},"missingValues":["-"]} */,
  "a, ""b" DECIMAL(5, 2) CHECK ("id" IN (1, 2)) DEFAULT ')', [c d] TEXT COLLATE NOCASE /* decant:1 {"type":"date"} */,
  \`e\` AS (id + 1), f, UNIQUE (id, f))`;
const WORDS = [...'(),"\'`[]\n', '--', '/*', '*/', ' COLLATE RTRIM ', ' NOT NULL ', 'null', '5', '{}', '"scalars":1,'];

const definitions = fuzzTarget(mutated(fc.constant(STATEMENT), WORDS), async (bytes) => {
  const sql = String(Buffer.from(bytes));
  database.exec('DROP TABLE IF EXISTS t');
  try {
    assert.ok(sql.startsWith('CREATE TABLE t ('));
    database.prepare(sql).run();
  } catch {
    return 'invalid';
  }
  const kept = database.prepare<[], string>("SELECT sql FROM sqlite_schema WHERE name = 't'").pluck().get() ?? '';
  const names = database.prepare<[], string>("SELECT name FROM pragma_table_xinfo('t')").pluck().all();
  const found = parseCreateTable(kept).columns;
  const bare = (text: string) => text.replace(/["'`\]]/g, '');
  for (const [index, name] of names.entries())
    assert.ok(bare(kept.slice(0, found[index].nameEnd)).endsWith(bare(name)));
  return outcomeOf(await orRefusal(() => readTable(source(`${path}#t`))));
});

export default {
  ...anyOf({ columns, scans, definitions }),
  async close() {
    database.close();
    rmSync(folder, { recursive: true });
  },
};
