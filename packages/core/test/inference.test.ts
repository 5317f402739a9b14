import { Decimal, describe, fromBytes, toTableSchema } from 'decant';
import { expect, test } from 'vitest';
import { readText } from '../../../test/helpers.ts';

/** Reads cells as the second column of a table. */
async function column(cells: string[], options = {}) {
  const { rows, fields, notices } = await readText(
    `id,v\n${cells.map((cell, id) => `${id + 1},"${cell}"\n`).join('')}`,
    options,
  );
  return { values: rows.map(([, value]) => value), type: fields[1].type, field: fields[1], notices };
}

test.each([
  ['integer', ['5', '-12', ' 7 '], [5, -12, 7]],
  ['integer', ['9007199254740995', '98765432109876543210'], [9007199254740995n, 98765432109876543210n]],
  ['decimal', ['0.1234567890123456789012', '2.5'], [new Decimal('0.1234567890123456789012'), 2.5]],
  ['decimal', ['21,45', '7,5'], [21.45, 7.5]],
  ['decimal', ['45,210.75', '8.5'], [45210.75, 8.5]],
  ['decimal', ['45.210,75', '1.200'], [45210.75, 1200]],
  ['decimal', ["1'200.50", '3 400.25'], [1200.5, 3400.25]],
  ['decimal', ['$1,200.50', '($3.25)', '-$4.00'], [1200.5, -3.25, -4]],
  ['decimal', ['１８．５', '２'], [18.5, 2]],
  ['decimal', ['1.5', 'N/A', '-', 'NULL', '3.25'], [1.5, null, null, null, 3.25]],
  ['float', ['1.5e-7', 'NaN', '-inf'], [1.5e-7, Number.NaN, Number.NEGATIVE_INFINITY]],
  ['boolean', ['TRUE', 'false'], [true, false]],
  ['date', ['02/03/2024', '25/03/2024'], ['2024-03-02', '2024-03-25']],
  ['date', ['2/3/2024', '3/25/2024'], ['2024-02-03', '2024-03-25']],
  ['date', ['5 Mar 2024', 'March 6, 2024', '2024/03/07'], ['2024-03-05', '2024-03-06', '2024-03-07']],
  ['time', ['9:05 PM', '07:30:15'], ['21:05:00', '07:30:15']],
  ['datetime', ['2021-11-07 01:30:00.654321', '2021-11-08'], ['2021-11-07T01:30:00.654321', '2021-11-08T00:00:00']],
  [
    'timestamp',
    ['2024-03-01T10:00:00Z', '2024-03-01 10:00:00+0530'],
    ['2024-03-01T10:00:00Z', '2024-03-01T10:00:00+05:30'],
  ],
])('reads %s from %j', async (type, cells, values) => {
  expect(await column(cells)).toMatchObject({ type, values });
});

test.each([
  [['00731', '54000']],
  [['+441632960001', '+35312345678']],
  [['0E8', '12E3']],
  [['10.100.200.123', '192.168.100.101']],
  [['Y', 'N']],
  [['NA', 'NO', 'SE']],
  [['03/04/2024', '05/06/2024']],
  [['25/03/2024', '03/26/2024']],
  [['2025-04-30', '2025-04-31']],
  [['$5.00', '€6.00']],
  [['1.5', '2,5']],
  [['12%', '7%']],
])('keeps %j as text', async (cells) => {
  expect(await column(cells)).toMatchObject({ type: 'string', values: cells });
});

test('the last of many values decides the type', async () => {
  const { rows, types } = await readText(`n\n${'8\n'.repeat(200_000)}0.5\n`);
  expect([types, rows.length, rows.at(-1)]).toEqual([['decimal'], 200_001, [0.5]]);
});

test('a column that stays text says where, and how to pin it', async () => {
  expect((await column(['1', '2', 'three', '4'])).notices).toMatchObject([
    { lines: [4], message: expect.stringContaining('--type v=integer') },
  ]);
  expect((await column(['03/04/2024'])).notices[0].message).toContain('--type v=date:dmy or --type v=date:mdy');
});

test('a currency is kept as the unit, and markers as missing values', async () => {
  expect((await column(['€1.50', 'n/a', '€2.25'])).field).toMatchObject({ unit: '€', missingValues: ['n/a'] });
});

test('a pin converts, and what fails it is an error with its place', async () => {
  expect((await column(['03/04/2024'], { types: { v: 'date:mdy' } })).values).toEqual(['2024-03-04']);
  expect((await column(['20240304'], { types: { v: 'date:%Y%m%d' } })).values).toEqual(['2024-03-04']);
  expect((await column(['1.50'], { types: { v: 'string' } })).values).toEqual(['1.50']);
  await expect(column(['1', '2.5'], { types: { v: 'integer' } })).rejects.toMatchObject({
    code: 'BAD_VALUE',
    where: { line: 3, field: 'v', value: '2.5' },
  });
  await expect(column(['25/03/2024'], { types: { v: 'date:%Y%m%d' } })).rejects.toThrow(/in the form %Y%m%d/);
  await expect(column(['1'], { types: { V2: 'integer' } })).rejects.toMatchObject({ code: 'UNKNOWN_FIELD' });
});

test('--null replaces the markers', async () => {
  expect((await column(['1', '-999', '2'], { nulls: ['-999'] })).values).toEqual([1, null, 2]);
  expect((await column(['1', 'N/A', '2'], { nulls: ['-999'] })).type).toBe('string');
});

test("this month's schema settles next month's file", async () => {
  const { fields } = await describe(fromBytes('day;sum\n25.03.2024;1.200,50\n', { name: 'a.csv' }));
  const schema = JSON.parse(JSON.stringify(toTableSchema(fields)));
  expect((await readText('day;sum\n01.04.2024;3.400\n', { schema })).rows).toEqual([['2024-04-01', 3400]]);
});

test('a long decimal refuses arithmetic, and decimals can be had as digits', async () => {
  const [long] = (await column(['0.1234567890123456789012'])).values;
  expect(() => long * 2).toThrow(/round/);
  expect((await column(['1.50'], { decimals: 'string' })).values).toEqual(['1.50']);
});

test.each([
  ['25/3/2024', '02/12/2024'],
  ['1st Sept 2024', '22nd Sept 2024'],
  ['Mon, 4 Mar 2024 9:05 pm', 'Tue, 12 Mar 2024 11:05 am'],
  ['25.03.2024 10:00:00,5 +0100', '26.03.2024 10:00:00,25 +0200'],
  ['2024年3月5日', '2024年12月25日'],
])('a file that has %s reads the same under its own schema', async (...cells) => {
  const inferred = await column(cells);
  expect(inferred.type).not.toBe('string');
  expect((await column(cells, { schema: toTableSchema([inferred.field]) })).values).toEqual(inferred.values);
});

test('a marker beside numbers that prove no decimal mark leaves them readable', async () => {
  expect((await readText('a,b\n1.234,x\nN/A,y\n')).rows.map(([a]) => a)).toEqual([1.234, null]);
});
