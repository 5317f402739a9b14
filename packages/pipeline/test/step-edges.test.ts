import {
  batchStep,
  contextStep,
  derive,
  filter,
  flatten,
  fromRecords,
  pipeline,
  rowStep,
  setTypes,
  sort,
  unpivot,
} from 'decant';
import { expect, test } from 'vitest';
import { csv, sink, written } from './helpers.ts';

async function rowsAfter(steps) {
  const end = sink();
  await pipeline([...steps, end]).run();
  return end.rows;
}

test('a blank column does not make text of what is unpivoted', async () => {
  const rows = await rowsAfter([csv('id,a,b,c\nx,1.5,,2\n'), unpivot(['a', 'b', 'c'])]);
  expect(rows.map(({ value }) => value)).toEqual([1.5, null, 2]);
  expect(await written([csv('id,a,b\nx,,1.50\n'), unpivot(['a', 'b'])])).toBe('id,key,value\nx,a,\nx,b,1.50\n');
});

test.each([0, 20_000, 39_999])('a column whose only text is in row %i is not blank', async (at) => {
  const records = Array.from({ length: 40_000 }, (_, a) => ({ a, b: a === at ? '007' : null }));
  const rows = await rowsAfter([fromRecords(records), unpivot(['a', 'b'], { dropNulls: true })]);
  expect(rows).toHaveLength(40_001);
  expect(rows.slice(at, at + 2).map(({ value }) => value)).toEqual([String(at), '007']);
});

test.each([
  ['a spool', contextStep(() => {})],
  ['a sort', sort('n')],
])('NaN and Infinity inside a value stay numbers through %s', async (_, step) => {
  const value = { numbers: [Number.NaN, Number.NEGATIVE_INFINITY], text: 'NaN' };
  const rows = await rowsAfter([fromRecords(Array.from({ length: 10_000 }, (_, n) => ({ n, value }))), step]);
  expect(rows.at(-1).value).toEqual(value);
});

test('every step refuses an option that it does not have', () => {
  const same = (row) => row;
  for (const make of [rowStep, filter, batchStep, contextStep, derive.bind(null, 'a')])
    expect(() => make(same, { concurency: 2 })).toThrow('There is no option "concurency"');
  expect(() => flatten('a', { seperator: '.' })).toThrow('There is no option');
});

test.each([
  ['date', '0001-01-01'],
  ['time', '23:59:59.500'],
  ['datetime', '2024-02-29 10:00:00'],
  ['datetime', '2024-02-29T10:00:00.123456789000'],
  ['timestamp', '2024-02-29T10:00:00+00:00'],
  ['timestamp', '2024-02-29T10:00:00.10-05:30'],
])('as a %s, %s comes out the same whatever its neighbours', async (type, text) => {
  const firstOf = async (other: string) =>
    (await written([csv(`at\n${text}\n${other}\n`).with({ types: { at: 'string' } }), setTypes({ at: type })])).split(
      '\n',
    )[1];
  expect(await firstOf(text)).toBe(await firstOf(` ${text}`));
});
