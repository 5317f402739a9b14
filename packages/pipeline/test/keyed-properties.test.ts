import { parseNumeral, textOf, type Value } from '@decant/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collect } from '../../../test/helpers.ts';
import { aggregate, checkUnique, dropDuplicates, join, sort } from '../src/steps/keyed/index.ts';
import {
  actual,
  anyTypes,
  type Cell,
  expected,
  groupsOf,
  joined,
  keyOf,
  MEMORIES,
  type TestRow,
  tableOf,
  through,
} from './keyed-tables.ts';

const RUNS = { seed: 7, numRuns: 200 };
const anyTable = anyTypes(3).chain((types) => tableOf(types));
const keyLength = fc.integer({ min: 1, max: 2 });
const keyNames = (count: number, prefix = 'f') => [`${prefix}0`, `${prefix}1`].slice(0, count);
const hasNull = ({ cells }: TestRow, count: number) => cells.slice(0, count).some(({ rank }) => rank === null);

test('sort orders by every type, stably, and keeps places and spellings', async () => {
  const direction = fc.record({ order: fc.constantFrom('asc', 'desc'), nulls: fc.constantFrom('first', 'last') });
  const directions = fc.array(direction, { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(anyTable, directions, async (table, keys) => {
    const compare = (a: TestRow, b: TestRow) =>
      keys.reduce((before, { order, nulls }, index) => {
        const placeOf = ({ rank }: Cell) =>
          rank === null ? (nulls === 'first' ? -99 : 99) : order === 'asc' ? rank : -rank;
        return before || placeOf(a.cells[index]) - placeOf(b.cells[index]);
      }, 0);
    const by = keys.map((key, index) => ({ ...key, field: `f${index}` }));
    for (const memory of MEMORIES) {
      const sorted = await collect(through(sort(by, { memory }), table));
      expect(actual(sorted)).toEqual(table.rows.toSorted(compare).map(expected));
    }
  });
  await fc.assert(property, RUNS);
});

test('dropDuplicates keeps the first or last row of each key, in its place', async () => {
  const property = fc.asyncProperty(
    anyTable,
    keyLength,
    fc.constantFrom('first', 'last'),
    async (table, count, keep) => {
      const groups = groupsOf(table.rows, count);
      const kept = table.rows.filter((row) => groups.get(keyOf(row, count))?.at(keep === 'first' ? 0 : -1) === row);
      for (const memory of MEMORIES) {
        const batches = await collect(through(dropDuplicates(keyNames(count), { keep, memory }), table));
        expect(actual(batches)).toEqual(kept.map(expected));
      }
    },
  );
  await fc.assert(property, RUNS);
});

test('checkUnique rejects each repeat, and names the first row with its key', async () => {
  const property = fc.asyncProperty(anyTable, keyLength, async (table, count) => {
    const groups = groupsOf(table.rows, count);
    const firstOf = (row: TestRow) => (hasNull(row, count) ? row : (groups.get(keyOf(row, count))?.[0] as TestRow));
    const repeats = table.rows
      .filter((row) => firstOf(row) !== row)
      .map((row) => {
        const { position, dataset } = firstOf(row);
        return [row.position, `line ${position}${dataset === row.dataset ? '' : ` of ${dataset}`}.`];
      });
    for (const memory of MEMORIES) {
      const batches = await collect(through(checkUnique(keyNames(count), { strip: false, memory }), table));
      const bad = batches.flatMap(({ badRows }) => badRows);
      expect(actual(batches)).toEqual(table.rows.filter((row) => firstOf(row) === row).map(expected));
      expect(bad.map(({ position, reason }) => [position, reason.split(' the key of ')[1]])).toEqual(repeats);
    }
  });
  await fc.assert(property, RUNS);
});

test('aggregate counts, picks and gathers values of every type', async () => {
  const names = ['count', 'countDistinct', 'min', 'max', 'first', 'last', 'array', 'set', 'counters'] as const;
  const fields = Object.fromEntries(names.map((name) => [name, { [name]: 'f2' } as { count: string }]));
  const property = fc.asyncProperty(anyTable, fc.integer({ min: 0, max: 2 }), async (table, count) => {
    const groups = count === 0 ? [table.rows] : [...groupsOf(table.rows, count).values()];
    const rows = groups.map((group) => {
      const cells = group.map((row) => row.cells[2]).filter(({ rank }) => rank !== null);
      const distinct = cells
        .filter((cell, index) => cells.findIndex(({ rank }) => rank === cell.rank) === index)
        .sort((a, b) => Number(a.rank) - Number(b.rank));
      const counters = distinct.map(({ value, rank }) => [value, cells.filter((cell) => cell.rank === rank).length]);
      return [
        ...(group[0]?.cells.slice(0, count).map(({ value }) => value) ?? []),
        ...[group.length, cells.length, distinct.length],
        ...[distinct[0], distinct.at(-1), cells[0], cells.at(-1)].map((cell) => cell?.value ?? null),
        ...[cells, distinct].map((list) => asJson(list.map(({ value }) => value))),
        asJson(counters.sort((a, b) => Number(b[1]) - Number(a[1]))),
      ];
    });
    for (const memory of MEMORIES) {
      const step = aggregate({ by: keyNames(count), fields: { rows: { count: true }, ...fields }, memory });
      const results = actual(await collect(through(step, table)));
      const listsAsText = ({ values }: { values: Value[] }) => [
        ...values.slice(0, -3),
        ...values.slice(-3).map(asJson),
      ];
      expect(results.map(listsAsText)).toEqual(rows);
      expect(results.filter(({ position }) => position !== 0)).toEqual([]);
    }
  });
  await fc.assert(property, RUNS);
});

function asJson(list: unknown) {
  return textOf(list as Value[]);
}

/** In units of 10^-30. */
function unitsOf(value: Value) {
  const numeral = value === null ? undefined : parseNumeral(textOf(value));
  if (!numeral) return null;
  const { negative, digits, point } = numeral;
  return BigInt(`${negative ? '-' : ''}0${digits}`) * 10n ** BigInt(30 + point - digits.length);
}

test('sums of integers and decimals are exact', async () => {
  const tables = fc.constantFrom('integer', 'decimal').chain((type) => tableOf(['date', type]));
  const property = fc.asyncProperty(tables, async (table) => {
    const sums = [...groupsOf(table.rows, 1).values()].map((group) => {
      const terms = group.flatMap(({ cells }) => unitsOf(cells[1].value) ?? []);
      return terms.length === 0 ? null : terms.reduce((sum, term) => sum + term);
    });
    for (const memory of MEMORIES) {
      const batches = await collect(through(aggregate({ by: 'f0', fields: { sum: { sum: 'f1' } }, memory }), table));
      expect(actual(batches).map(({ values }) => unitsOf(values[1]))).toEqual(sums);
    }
  });
  await fc.assert(property, RUNS);
});

test('join gives every pair in the order of the left table and then the right', async () => {
  const tables = anyTypes(4).chain(([a, b, c, d]) => fc.tuple(tableOf([a, b, c]), tableOf([a, b, d], 'g')));
  const property = fc.asyncProperty(tables, keyLength, fc.constantFrom('left', 'inner'), async (pair, count, type) => {
    const [left, right] = pair;
    const groups = groupsOf(right.rows, count);
    const rows = left.rows.flatMap((row) => {
      const matches = hasNull(row, count) ? [] : (groups.get(keyOf(row, count)) ?? []);
      const added = matches.map(({ cells, spellings }): [Value, string | null] => [cells[2].value, spellings[2]]);
      if (added.length === 0 && type === 'left') added.push([null, null]);
      const own = expected(row);
      return added.map(([value, spelling]) => ({
        ...own,
        values: [...own.values, value],
        spellings: [...own.spellings, spelling],
      }));
    });
    const on = Object.fromEntries(keyNames(count).map((name, index) => [name, `g${index}`]));
    for (const memory of MEMORIES) {
      const { batches } = await joined(join({ on, type, fields: ['g2'], memory }), left, right);
      expect(actual(batches)).toEqual(rows);
    }
  });
  await fc.assert(property, RUNS);
});
