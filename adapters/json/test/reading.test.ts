import { LIMITS } from '@decant/core';
import { copy, Decimal, source } from 'decant';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect, readAll, readText, scratch } from '../../../test/helpers.ts';
import { readJson } from '../src/json-table.ts';

const read = (text: string, options = {}) => readText(text, { name: 'a.json', ...options });
const [A, B] = ['{"k":"x","n":1}', '{"k":"y","n":2}'];
const CONTENT = {
  names: ['k', 'n'],
  rows: [
    ['x', 1],
    ['y', 2],
  ],
};

test.each([
  ['an array', `[${A},${B}]`],
  ['an indented array', `\ufeff${JSON.stringify(JSON.parse(`[${A},${B}]`), null, 2).replaceAll('\n', '\r\n')}`],
  ['lines', `${A}\n\n${B}`],
  ['indented objects, one after another', `{\n "k": "x",\n "n": 1\n}\n{\n "k": "y",\n "n": 2\n}\n`],
  ['pages of arrays', `[${A}]\n[${B}]\n`],
  ['keys in another order', `[${A},{"n":2,"\\u006b":"y"}]`],
  ['a wrapper', `{"total":2,"results":[${A},${B}],"next":null}`],
  ['a deeper wrapper', `{"reply":{"status":"ok","people":[${A},${B}]}}`],
  ['a wrapper with a schema', `{"schema":{"fields":[{"name":"k"}]},"data":[${A},${B}]}`],
  ['arrays under a header', '[["k","n"],["x",1],["y",2]]'],
  ['arrays, one to a line', '["k","n"]\n["x",1]\n["y",2]\n'],
  ['arrays beside their names', '{"columns":["k","n"],"index":[0,1],"data":[["x",1],["y",2]]}'],
])('reads records from %s, whatever the file is called', async (_, text) => {
  expect(await read(text)).toMatchObject(CONTENT);
  expect(await read(text, { name: 'download' })).toMatchObject(CONTENT);
});

test('reads a lone object, bare values and nothing at all', async () => {
  expect((await read('{"k":"x","tags":["a"]}')).rows).toEqual([['x', ['a']]]);
  expect(await read('[1,2.5,null]')).toMatchObject({ names: ['value'], rows: [[1], [2.5], [null]] });
  for (const text of ['[]', '{"data":[],"count":0}', '']) expect((await read(text)).rows).toEqual([]);
  expect((await read(`{"items":[${A}]}\n`, { name: 'a.ndjson' })).names).toEqual(['items']);
});

test('where the records could be in several places, # chooses', async () => {
  const path = scratch({
    'a.json': `{"nodes":[${A},${B}],"links":[{"to":1}]}`,
    'order.json': `{"id":7,"lines":[${A}]}`,
  });
  await expect(readAll(path('a.json'))).rejects.toThrow(/"nodes", "links".*#nodes/);
  await expect(readAll(path('order.json'))).rejects.toMatchObject({ code: 'AMBIGUOUS_DATASET' });
  expect(await readAll(path('a.json#nodes'))).toMatchObject(CONTENT);
  expect((await readAll(path('order.json#.'))).names).toEqual(['id', 'lines']);
  await expect(readAll(path('a.json#edges'))).rejects.toThrow(/Its arrays are "nodes", "links"/);
});

test('numbers keep their digits, at any depth', async () => {
  const { rows } = await read(
    '[{"id":9007199254740997,"rate":0.98765432109876543219,"in":{"n":[18446744073709551615]}}]',
  );
  expect(rows).toEqual([[9007199254740997n, new Decimal('0.98765432109876543219'), { n: [18446744073709551615n] }]]);
});

test('strings stay strings, ISO dates aside, and mixed values stay as they are', async () => {
  const { types, rows } = await read(
    '[{"a":"12","b":"2024-02-29","c":1,"d":NaN},{"a":"N/A","b":null,"c":"1","d":1.5}]',
  );
  expect(types).toEqual(['string', 'date', 'json', 'float']);
  expect(rows).toEqual([
    ['12', '2024-02-29', 1, Number.NaN],
    ['N/A', null, '1', 1.5],
  ]);
});

test('a key first seen in the last record is a field', async () => {
  const { names, rows } = await read(`${'{"n":5}\n'.repeat(90_000)}{"n":6,"late":true}\n`);
  expect([names, rows[0], rows.at(-1)]).toEqual([
    ['n', 'late'],
    [5, null],
    [6, true],
  ]);
});

test('--expand flattens objects and leaves arrays whole', async () => {
  const text = '[{"id":1,"to":{"city":"Ely","geo":{"lat":52.4}},"tags":["a"]},{"id":2,"to":null}]';
  expect(await read(text, { expand: true })).toMatchObject({
    names: ['id', 'to.city', 'to.geo.lat', 'tags'],
    rows: [
      [1, 'Ely', 52.4, ['a']],
      [2, null, null, null],
    ],
  });
});

test('a broken line can be set aside, even the first', async () => {
  const path = scratch({ 'a.ndjson': `{"k":"cut\n${A}\n{"k":\n${B}\n{"n":1,"n":2}\n7\n{"z":1,}\n` });
  await copy(path('a.ndjson'), path('b.json'), { rejects: path('bad.json') });
  expect(await readAll(path('b.json'))).toMatchObject(CONTENT);
  const rejected = await collect(source(path('bad.json')).records());
  expect(rejected.map(({ line, content }) => [line, content])).toEqual([
    [1, '{"k":"cut'],
    [3, '{"k":'],
    [5, '{"n":1,"n":2}'],
    [6, '7'],
    [7, '{"z":1,}'],
  ]);
});

test.each([
  ['an array cut short', `[${A},\n${B}`, /line 2: The JSON ends before/],
  ['a wrapper cut short', `{"data":[${A}],"next":`, /ends before/],
  ['a missing comma', `[${A}\n${B}]`, /line 2: .*expected a comma or \]/],
  ['text after the array', `[${A}]\noops`, /line 2: .*"oops"/],
  ['single quotes', "[{'k':1}]", /a key in double quotes/],
  ['a broken list of columns', '{"columns":["k" "n"],"data":[["x",1]]}', /line 1: "columns" is not valid JSON/],
  ['a leading zero', '[{"k":007}]', /not valid JSON/],
  ['a bad escape', '[{"k":"\\x"}]', /an escape/],
  ['CSV', 'k,n\nx,1\n', /starts with "k,n.*--format/],
  ['runaway nesting', `[{"k":${'['.repeat(LIMITS.depth + 1)}${']'.repeat(LIMITS.depth + 1)}}]`, /limit of 200 levels/],
  ['a runaway exponent', '[{"k":1e999999999}]', /limit of 1,000 digits/],
  [
    'runaway keys',
    Array.from({ length: LIMITS.fields + 1 }, (_, key) => `{"k${key}":1}`).join('\n'),
    /limit of 20,000 fields/,
  ],
])('refuses %s, and names the cause', async (_, text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test('the scanner agrees with JSON.parse at every chunk size', async () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }), fc.constantFrom('\ud800', 'a\n"\\é', ''));
  const records = fc.array(fc.dictionary(fc.constantFrom('a', 'ab', 'é"', ''), value, { noNullPrototype: true }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(records, fc.constantFrom('lines', 'array', 'indented'), async (items, layout) => {
    const text =
      layout === 'lines'
        ? items.map((item) => JSON.stringify(item)).join('\r\n')
        : JSON.stringify(items, null, layout === 'array' ? 0 : 1);
    const bytes = Buffer.from(text);
    // Numbers past 2^53 are read exactly, where JSON.parse rounds them.
    const plain = (all) =>
      JSON.parse(JSON.stringify(all, (_, each) => (typeof each === 'bigint' ? Number(each) : each)));
    for (let size = 1; size <= Math.min(bytes.length, 24); size++) {
      async function* chunks(start = 0, end = bytes.length) {
        for (let at = start; at < Math.min(end, bytes.length); at += size)
          yield bytes.subarray(at, Math.min(end, at + size));
      }
      const batches = await collect((await readJson({ chunks }, { notify() {} }, layout === 'lines')).batches());
      const found = batches.flatMap(({ names, columns, positions }) =>
        Array.from(positions, (position, row) => [
          position,
          names
            .map((name, index) => [name, columns[index].get(row)])
            .filter(([, each]) => each !== null)
            .sort(),
        ]),
      );
      const expected = items.map((item, index) => [
        index + 1,
        Object.entries(item)
          .filter(([, each]) => each !== null)
          .sort(),
      ]);
      expect(plain(found)).toEqual(plain(expected));
    }
  });
  await fc.assert(property, { seed: 8259, numRuns: 150 });
});

test('partitions of lines together give the rows of one reading', async () => {
  const lines = Array.from({ length: 60_000 }, (_, id) => JSON.stringify({ id, text: 'z'.repeat(140) }));
  const input = source(scratch({ 'a.ndjson': lines.join('\n') })('a.ndjson'));
  const partitions = await input.partitions();
  const batches = (await Promise.all(partitions.map((partition) => collect(input.batches({ partition }))))).flat();
  expect(partitions.length).toBeGreaterThan(1);
  expect(batches.flatMap((batch) => batch.columns[0].values().map((id, row) => batch.positions[row] - id))).toEqual(
    Array(60_000).fill(1),
  );
});
