import { readFileSync } from 'node:fs';
import { copy, fromRecords, source } from 'decant';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect, readAll, scratch } from '../../../test/helpers.ts';

test('from CSV to CSV, cells keep their spelling', async () => {
  const text = 'paid,price,kg,ok\n27/05/2023,"$1,200.50",N/A,TRUE\n04/05/2023,$3.10,2.50,False\n';
  const path = scratch({ 'a.csv': text });
  await copy(path('a.csv'), path('b.csv'));
  expect(readFileSync(path('b.csv'), 'utf8')).toBe(text);
});

test('appending follows the header, the dialect and the spelling of the file', async () => {
  const path = scratch({ 'a.csv': 'Day;Price\r\n27.05.2023;1,5', 'b.csv': 'price,day\n2.25,2023-06-01\n' });
  await copy(path('b.csv'), path('a.csv'), { mode: 'append' });
  expect(readFileSync(path('a.csv'), 'utf8')).toBe('Day;Price\r\n27.05.2023;1,5\r\n01.06.2023;2,25\r\n');
});

test('nothing is appended below totals, or to a file that lacks a field', async () => {
  const files = { 'totals.csv': 'k,n\na,1\nb,2\nTotal,3\n', 'narrow.csv': 'k\na\n' };
  const path = scratch(files);
  for (const [name, text] of Object.entries(files)) {
    await expect(copy(fromRecords([{ k: 'c', n: 4 }]), path(name), { mode: 'append' })).rejects.toThrow(
      /totals|no field for "n"/,
    );
    expect(readFileSync(path(name), 'utf8')).toBe(text);
  }
});

test('excel-csv defuses formulas in text and names, and leaves numbers alone', async () => {
  const path = scratch();
  await copy(
    fromRecords([
      { '=name': '=1+1', n: -5 },
      { '=name': '@x', n: 2 },
    ]),
    path('a.csv'),
    { to: 'excel-csv' },
  );
  expect(readFileSync(path('a.csv'), 'utf8')).toBe(`\ufeff"'=name",n\r\n"'=1+1",-5\r\n"'@x",2\r\n`);
});

test('any text that is written reads back with no options', async () => {
  const path = scratch();
  const text = fc.string({
    unit: fc.constantFrom('w', 'x', ' ', ',', ';', '|', '\t', '"', "'", '\n', '\\', '#', 'é'),
    maxLength: 8,
  });
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.option(text), fc.option(text)), { minLength: 1, maxLength: 6 }),
    async (pairs) => {
      const rows = pairs.map((pair, index) => [index + 10, ...pair]);
      await copy(fromRecords(rows.map(([id, a, b]) => ({ id, a, b }))), path('a.csv'), { mode: 'replace' });
      expect((await readAll(path('a.csv'))).rows).toEqual(rows);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 400 });
});

test('partitions are plain data, and together give the rows of one reading', async () => {
  const lines = Array.from({ length: 120_000 }, (_, id) => `${id},"${'two\nlines '.repeat(8)}"`);
  const input = source(scratch({ 'a.csv': `Title\n\nid,text\n${lines.join('\n')}\n` })('a.csv'));
  const partitions = JSON.parse(JSON.stringify(await input.partitions()));
  const idsAndLines = async (partition?) =>
    (await collect(input.batches({ partition }))).flatMap((batch) =>
      batch.columns[0].values().map((id, row) => `${id}@${batch.positions[row]}`),
    );
  expect(partitions.length).toBeGreaterThan(1);
  expect((await Promise.all(partitions.map(idsAndLines))).flat().join()).toBe((await idsAndLines()).join());
});
