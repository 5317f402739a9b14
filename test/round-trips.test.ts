// Values and rows that a reader's guesses, or another program's, could get wrong in the files that Decant writes and reads.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { copy, diff, fromRecords } from 'decant';
import { expect, test } from 'vitest';
import { findProgram } from '../scripts/programs.js';
import { readAll, readText, scratch } from './helpers.ts';
import { lacks } from './servers/server.ts';

const TABLES = [
  [
    { k: 'a', v: 1 },
    { k: 'b', v: 2 },
    { k: 'Total', v: 3 },
  ],
  [
    { k: 'p', v: 1 },
    { k: 'q', v: 3 },
    { k: 'Source of funds', v: null },
  ],
  [
    { k: 'kg', v: 'm' },
    { k: '1', v: '2' },
    { k: '3', v: '4' },
  ],
  [
    { k: 'x', v: 'y' },
    { k: 'k', v: 'v' },
    { k: 'z', v: 'w' },
  ],
];

test.each(["a.xlsx#it's", 'a.html#t', 'a.zip#t', 'a.parquet', 'a.yaml'])(
  'rows that look like totals, notes or headers come back from %s',
  async (name) => {
    for (const records of TABLES) {
      const location = scratch()(name);
      await copy(fromRecords(records), location);
      expect((await diff(fromRecords(records), location)).equal).toBe(true);
      await copy(fromRecords(records), location, { mode: 'append' });
      expect((await diff(fromRecords([...records, ...records]), location)).equal).toBe(true);
    }
  },
);

test.skipIf(lacks('duckdb'))('DuckDB finds NaN in a Parquet file', async () => {
  const path = scratch()('a.parquet');
  await copy(fromRecords([{ f: 1.5 }, { f: Number.NaN }, { f: 2 }]), path);
  const sql = `SELECT count(*) FROM '${path}' WHERE f = 'nan'::double; SELECT count(*) FROM '${path}' WHERE f < 100`;
  expect(execFileSync(findProgram('duckdb'), ['-list', '-noheader', '-c', sql], { encoding: 'utf8' })).toBe('1\n2\n');
});

test('figures side by side in a cell of a page do not run together', async () => {
  const cells = ['<s>10</s>8', '101<sub>2</sub>', '<span style="visibility:hidden">9</span>5'];
  const { rows } = await readText(`<table><tr><th>p${cells.map((cell) => `<tr><td>${cell}`).join('')}</table>`, {
    name: 'a.html',
  });
  expect(rows.flat()).toEqual(['10\n8', '101_2', '5']);
});

test('a table is not written into a comment, nor onto CSV that is named as a page', async () => {
  const path = scratch({ 'open.html': '<p>hi</p><!-- x', 'csv.html': 'k,v\na,1\n' });
  await expect(copy(fromRecords(TABLES[0]), path('open.html#t'))).rejects.toThrow(/inside a comment/);
  await expect(copy(fromRecords(TABLES[0]), path('csv.html'))).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
  expect((await readAll(path('csv.html'))).rows).toEqual([['a', 1]]);
});

test('YAML that is pinned to text keeps its spelling', async () => {
  const { rows } = await readText('- v: 1.10\n- v: 0x1F\n- v: 123e4567\n', { name: 'a.yaml', types: { v: 'string' } });
  expect(rows.flat()).toEqual(['1.10', '0x1F', '123e4567']);
});

test('a package with comments is read, and not appended to', async () => {
  const schema = {
    fields: [
      { name: 'k', type: 'string' },
      { name: 'v', type: 'integer' },
    ],
  };
  const resources = [{ name: 't', path: 't.csv', dialect: { commentChar: '#' }, schema }];
  const path = scratch({ 'datapackage.json': JSON.stringify({ resources }), 't.csv': '# CC0\nk,v\nz,9\n' });
  expect((await readAll(path('datapackage.json'))).rows).toEqual([['z', 9]]);
  await expect(copy(fromRecords(TABLES[0]), path('datapackage.json#t'), { mode: 'append' })).rejects.toThrow(
    /comments/,
  );
  expect(readFileSync(path('t.csv'), 'utf8')).toContain('# CC0');
});

test('an append that has to create its sheet, and a column that mixes text in, are reported', async () => {
  const path = scratch();
  await copy(fromRecords(TABLES[0]), path('a.xlsx#Sheet1'));
  const { notices } = await copy(fromRecords([{ m: 1 }, { m: '1' }]), path('a.xlsx#Shet1'), { mode: 'append' });
  expect(notices.map(({ code }) => code)).toEqual(['DATASET_CREATED', 'MIXED_TYPES_WRITTEN']);
});
