// A copy to a new file or table begins on the types of the first rows. Nothing in its result may show that.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { copy, source } from 'decant';
import { afterAll, describe, expect, test } from 'vitest';
import { readAll, scratch } from './helpers.ts';
import { startMysql } from './servers/mysql.ts';
import { startPostgres } from './servers/postgres.ts';
import { lacks } from './servers/server.ts';

const ROWS = 26_000;
const PADDING = 'x'.repeat(40);

/** What most rows have in the column, and what one near the end has. */
const SURPRISES = [
  ['7', '7'],
  ['7', '123456789012345'],
  ['7', '12345678901234567890123'],
  ['7', '7.5'],
  ['7', '007'],
  ['7', 'N/A'],
  ['7', '"1,234"'],
  ['7', ' 8 '],
  ['1.25', '1.123456789012'],
  ['1.25', '1e300'],
  ['', '2020-01-01'],
  ['01/02/2020', '25/12/2020'],
  ['2020-01-01', '2020-01-01 10:00:00'],
  ['2020-01-01 10:00:00', '2020-01-01 10:00:00.123456789'],
  ['true', 'maybe'],
];

function tableWith(usual: string, late: string) {
  const path = scratch()('in.csv');
  const lines = Array.from({ length: ROWS }, (_, row) => `${row},${row === ROWS - 5 ? late : usual},${PADDING}\n`);
  writeFileSync(path, `id,v,pad\n${lines.join('')}`);
  return path;
}

/** A source that has been initialized has read every value, so its copy guesses nothing. */
async function bothWays(from: string, [guessed, known]: string[]) {
  const input = source(from);
  await input.initialize();
  const results = [await copy(from, guessed), await copy(input, known)];
  const [first, second] = results.map(({ datasets: [{ fields, rowsWritten }], notices }) => ({
    fields,
    rowsWritten,
    notices: notices.map(({ code, field, lines }) => [code, field, lines]),
  }));
  expect(first).toEqual(second);
}

test.each(SURPRISES)('a file is the same whether %s is followed by %s in one pass or two', async (usual, late) => {
  const path = scratch();
  await bothWays(tableWith(usual, late), [path('a.ndjson'), path('b.ndjson')]);
  expect(readFileSync(path('a.ndjson')).equals(readFileSync(path('b.ndjson')))).toBe(true);
  expect(readdirSync(path())).toEqual(['a.ndjson', 'b.ndjson']);
});

test('a file with no surprise is read once, and one with a surprise again', async () => {
  const readings = async (late) => {
    let [count, last] = [1, 0];
    const onProgress = ({ phase, rows }) => {
      if (phase !== 'committing' && rows < last) count++;
      last = rows;
    };
    await copy(tableWith('7', late), scratch()('out.csv'), { onProgress });
    return count;
  };
  expect([await readings('12345678'), await readings('7.5')]).toEqual([1, 2]);
});

test('a bad row is reported without a second reading', async () => {
  const phases = new Set();
  const onProgress = ({ phase }) => phases.add(phase);
  await expect(copy(tableWith('7', '7,8'), scratch()('out.csv'), { onProgress })).rejects.toThrow(`line ${ROWS - 3}`);
  expect([...phases]).toEqual(['reading']);
});

test('keys that repeat as numbers may differ as text, and are refused only if they stay numbers', async () => {
  const load = (last: string) => {
    const keys = ['1.5', '1.50', ...Array.from({ length: ROWS }, (_, row) => row + 2), last];
    const path = scratch({ 'in.csv': `k,pad\n${keys.map((key) => `${key},${PADDING}\n`).join('')}` });
    return copy(path('in.csv'), path('out.db'), { key: ['k'] });
  };
  expect((await load('text')).rowsWritten).toBe(ROWS + 3);
  await expect(load('0')).rejects.toMatchObject({ code: 'CONSTRAINT_VIOLATED', where: { line: 3 } });
});

test('a key that first shows late is a field, even one that is pinned, selected or renamed', async () => {
  const lines = Array.from({ length: ROWS }, (_, id) =>
    JSON.stringify(id === ROWS - 1 ? { id, late: 1 } : { id, pad: PADDING }),
  );
  const path = scratch({ 'in.ndjson': lines.join('\n') });
  for (const options of [{}, { types: { late: 'string' } }, { select: ['id', 'late'] }, { rename: { late: 'last' } }]) {
    await copy(path('in.ndjson'), path('out.csv'), { ...options, mode: 'replace' });
    expect((await readAll(path('out.csv'))).rows.at(-1).at(-1)).toBe(1);
  }
});

test('two copies of one stream at the same time each get every row', async () => {
  const [input, path] = [source(tableWith('7', '7')), scratch()];
  const results = await Promise.all([copy(input, path('a.csv')), copy(input, path('b.json'))]);
  expect(results.map(({ rowsWritten }) => rowsWritten)).toEqual([ROWS, ROWS]);
});

test('a late bad row leaves no trace, and the source can still be read', async () => {
  const [input, path] = [source(tableWith('7', '7,8')), scratch()];
  for (const from of [input.endpoint.location, input])
    await expect(copy(from, path('out.csv'))).rejects.toThrow(`line ${ROWS - 3}`);
  expect(readdirSync(path())).toEqual([]);
  expect((await copy(input, path('out.csv'), { rejects: path('bad.csv') })).rowsWritten).toBe(ROWS - 1);
});

describe.each([
  ['SQLite', undefined, undefined],
  ['PostgreSQL', 'postgres', startPostgres],
  ['MySQL', 'mysqld', startMysql],
])('in %s', (_, program, start) => {
  let starting: ReturnType<typeof startPostgres>;
  afterAll(async () => (await starting)?.stop());

  test.skipIf(program && lacks(program)).each([1, 2, 8, 13].map((index) => SURPRISES[index]))(
    'a table is the same whether %s is followed by %s in one pass or two',
    async (usual, late) => {
      starting ??= start?.();
      const store = starting ? await (await starting).createDatabase() : scratch()('a.db');
      await bothWays(tableWith(usual, late), [`${store}#a`, `${store}#b`]);
      const [a, b] = [await readAll(`${store}#a`), await readAll(`${store}#b`)];
      expect([a.fields, a.rows.slice(-9)]).toEqual([b.fields, b.rows.slice(-9)]);
    },
  );
});
