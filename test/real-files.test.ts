// Public data from the vega-datasets package, judged by readers that share no code with Decant's.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { audit, copy, diff } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from './helpers.ts';

function recordsIn(path: string) {
  return path.endsWith('.json') ? JSON.parse(readFileSync(path, 'utf8')) : parse(readFileSync(path), { columns: true });
}

const FILES = [
  ['airports.csv', ['latitude', 'longitude']],
  ['zipcodes.csv', ['latitude', 'longitude']],
  ['movies.json', []],
];

test.each(FILES)('%s goes to SQLite and back with every value intact', async (name, numbers) => {
  const [original, path] = [`node_modules/vega-datasets/data/${name}`, scratch()];
  await copy(original, path('a.db#t'));
  await copy(path('a.db#t'), path(name));
  const withNumbers = (record) =>
    JSON.stringify({
      ...record,
      ...Object.fromEntries(numbers.map((key) => [key, record[key] && Number(record[key])])),
    });
  expect(recordsIn(path(name)).map(withNumbers)).toEqual(recordsIn(original).map(withNumbers));
  expect((await diff(original, path('a.db#t'))).equal).toBe(true);
});

test.each(FILES)('%s audits as plain arithmetic says it should', async (name) => {
  const original = `node_modules/vega-datasets/data/${name}`;
  const records = recordsIn(original);
  const { rowCount, fields } = await audit(original);
  expect([rowCount, fields.length]).toEqual([records.length, Object.keys(records[0]).length]);
  for (const field of fields) {
    const isNumber = field.type === 'integer' || field.type === 'decimal';
    const cells = records.map((record) => record[field.name]).filter((cell) => cell !== null && cell !== '');
    const values = isNumber ? cells.map(Number).sort((a, b) => a - b) : cells.sort();
    expect(field).toMatchObject({
      nullCount: rowCount - values.length,
      distinctCount: new Set(values).size,
      distinctExact: true,
    });
    if (field.type !== 'json') expect([field.min, field.max]).toEqual([values[0], values.at(-1)]);
    if (!isNumber) continue;
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1));
    const median = (values[values.length >> 1] + values[(values.length - 1) >> 1]) / 2;
    for (const ratio of [field.mean / mean, field.deviation / deviation, field.quantiles.p50 / median])
      expect(ratio).toBeCloseTo(1, 10);
  }
});
