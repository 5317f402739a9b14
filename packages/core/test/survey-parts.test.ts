import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pins, packText, range, Survey, ValueColumn } from '../src/index.ts';

const CELLS = [
  ['1', '-20', '300', ''],
  ['1.5', '1.234', '12345678901234567.891', '1e5', 'NaN'],
  ['1,234', '1,5', '1.234,50', '776'],
  ['$5', '€7', '$1,200.00', '+4', '007'],
  ['2024-01-02', '2024-01-02T03:04:05.678', '03/04/2024', '13/04/2024', '04/13/24'],
  ['true', 'FALSE', 'N/A', '-', 'word'],
  [1, 2.5, true, 'word', '2024-01-02', null],
];
const runs = (cells) =>
  fc.array(fc.tuple(fc.constantFrom(...cells), fc.constantFrom(1, 7, 60, 2500)), { maxLength: 3 });
const partsOfColumn = fc
  .tuple(fc.constantFrom(...CELLS), fc.constantFrom(...CELLS))
  .chain((pools) =>
    fc.array(fc.oneof({ arbitrary: runs(pools[0]), weight: 4 }, runs(pools[1])), { minLength: 2, maxLength: 4 }),
  );

function batchOf(name, part) {
  const cells = part.flatMap(([cell, count]) => Array(count).fill(cell));
  const isText = cells.every((cell) => typeof cell === 'string');
  const column = isText ? packText(cells, 'untyped') : new ValueColumn(cells);
  return { names: [name], columns: [column], positions: range(1, cells.length + 1), origin: { unit: 'line' } };
}

test('surveys of parts, merged or else observed again, decide what one survey does', () => {
  const outcomes = new Set();
  fc.assert(
    fc.property(partsOfColumn, partsOfColumn, (a, b) => {
      const [whole, merged] = [0, 1].map(() => new Survey({ pins: new Pins() }));
      for (const batch of [...a.map((part) => batchOf('a', part)), ...b.map((part) => batchOf('b', part))]) {
        const alone = new Survey({ pins: new Pins() });
        for (const survey of [whole, alone]) survey.observe(batch);
        const hasMerged = merged.merge(deserialize(serialize(alone.state())));
        if (!hasMerged) merged.observe(batch);
        outcomes.add(hasMerged);
      }
      expect(merged.conclude().grounds).toEqual(whole.conclude().grounds);
    }),
    { seed: 10, numRuns: 150 },
  );
  expect(outcomes.size).toBe(2);
});
