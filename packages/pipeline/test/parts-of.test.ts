import { type Batch, decodeBatch, encodeBatch } from '@decant/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { partsOf } from '../src/graph/parts-of.ts';
import { csv, written } from './helpers.ts';

const cellsOf = ({ columns, positions }: Pick<Batch, 'columns' | 'positions'>) =>
  Array.from(positions, (position, row) => [
    position,
    ...columns.map((each) => [each.get(row), each.original?.get(row)]),
  ]);

test('the parts of a batch have its values, spellings and places, even after a spool', async () => {
  const line = fc.tuple(
    fc.constantFrom('', '1.50', 'N/A'),
    fc.constantFrom('', '""', 'é', '"a""b"'),
    fc.constantFrom('', 'TRUE'),
  );
  const property = fc.asyncProperty(
    fc.array(line, { minLength: 1 }),
    fc.integer({ min: 1, max: 5 }),
    async (lines, size) => {
      for await (const batch of csv(`id,a,b,c\n${lines.map((cells, id) => `${id},${cells}\n`).join('')}`).batches()) {
        const parts = [...partsOf(batch, size)];
        expect(parts.flatMap(cellsOf)).toEqual(cellsOf(batch));
        expect(parts.flatMap((part) => cellsOf(decodeBatch(encodeBatch(part))))).toEqual(cellsOf(batch));
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a row step may give rows of any keys, and change one after it has given it', async () => {
  const shapes = [{ a: 1, '"': 2 }, { '"': 3, a: 4 }, JSON.parse('{"__proto__": 5}'), { a: [6] }, { a: 7 }];
  const rows = shapes.flatMap((shape) => [shape, shape, shape]);
  let last = {};
  const step = ({ n }) => {
    for (const key of Object.keys(last)) delete last[key];
    last = structuredClone(rows[n]);
    return last;
  };
  const lines = await written([csv(`n\n${[...rows.keys()].join('\n')}`), step], {}, 'ndjson');
  const filled = (row: object) =>
    Object.entries(row)
      .filter(([, value]) => value !== null)
      .sort();
  expect(
    lines
      .trim()
      .split('\n')
      .map((each) => filled(JSON.parse(each))),
  ).toEqual(rows.map(filled));
});
