// Large loads and readings use a second thread, which exists only in the build, so these go through the command line.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { copy } from 'decant';
import { expect, test } from 'vitest';
import { decant, scratch } from '../../../test/helpers.ts';

const ROW_COUNT = 300_000;
const TEXTS = ['', '""', 'Zoë 😀', '"a ""b""\nc"', '007', 'nul\0byte'];

function csvWith(changes: Record<number, string> = {}) {
  const lines = Array.from({ length: ROW_COUNT }, (_, id) => {
    const numbers = id % 5 === 0 ? ',' : `${(id - 9000) / 8},${id * 30_011}`;
    return (
      changes[id] ??
      `${id},${TEXTS[id % TEXTS.length]},${numbers},${id % 7 ? '2024-01-02 03:04:05' : ''},${id % 2 === 0}`
    );
  });
  const path = scratch();
  writeFileSync(path('a.csv'), `id,text,price,big,at,ok\n${lines.join('\n')}\n`);
  return path;
}

/** The values with their storage classes. */
function storedIn(file: string) {
  const database = new Sqlite(file);
  const rows = database
    .prepare('SELECT quote(id), hex(text), typeof(text), quote(price), quote(big), quote(at), quote(ok) FROM t')
    .raw()
    .all();
  database.close();
  return rows.map(String);
}

test.each([
  ['ordinary rows', {}],
  ['a number that needs 64 bits', { 200000: '200000,x,1,9007199254740993,,true' }],
  ['a number that makes its column text', { 200000: '200000,x,0.12345678901234567890123,1,,true' }],
])('two threads store %s exactly as one does', async (_, changes) => {
  const path = csvWith(changes);
  await copy(path('a.csv'), path('one.db#t'));
  expect((await decant(['copy', path('a.csv'), path('two.db#t'), path('two.db#other')])).code).toBe(0);
  expect((await decant(['copy', path('a.csv'), path('two.db#t'), '--mode', 'append'])).code).toBe(0);
  const [one, two] = [storedIn(path('one.db')), storedIn(path('two.db'))];
  expect([two.length, two.findIndex((row, index) => row !== one[index % ROW_COUNT])]).toEqual([ROW_COUNT * 2, -1]);
});

test.each([200_000, ROW_COUNT - 1])(
  'a repeated key in row %i is named by its line, and nothing is left',
  async (row) => {
    const path = csvWith({ [row]: '17,x,1,1,,true' });
    // One row in six takes two lines.
    const line = row + 2 + Math.floor((row + 2) / TEXTS.length);
    expect(await decant(['copy', path('a.csv'), path('a.db#t'), '--key', 'id'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(`line ${line}: .*same key.*17`)),
    });
    expect(readdirSync(path())).toEqual(['a.csv']);
  },
);

test('two threads read a table exactly as one does, and see a stray value in its last row', async () => {
  const path = scratch();
  new Sqlite(path('a.db'))
    .exec(`CREATE TABLE t (id INTEGER, x REAL, code INTEGER, text TEXT);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 160000)
      INSERT INTO t SELECT i, i / 7.0, iif(i < 160000, i, 'none'), 'Zoë "' || i FROM n`)
    .close();
  await copy(path('a.db'), path('one.ndjson'), { limit: ROW_COUNT });
  expect(await decant(['copy', path('a.db'), path('two.ndjson')])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('"code" is declared as INTEGER'),
  });
  expect(readFileSync(path('two.ndjson')).equals(readFileSync(path('one.ndjson')))).toBe(true);
});
