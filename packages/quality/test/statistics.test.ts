import { audit, copy, Decimal, FieldStatistics, fromBytes, fromRecords, probing } from 'decant';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

function probed(type, values, options = {}, firstPosition = 1) {
  const statistics = new FieldStatistics({ name: 'v', type }, options);
  for (const [index, value] of values.entries()) statistics.probe(value, firstPosition + index);
  return statistics;
}

const summaryOf = (type, values, options?) => probed(type, values, options).result();

test('counts nulls, empty strings, types and distinct values', () => {
  const statistics = new FieldStatistics('v', { distinctThreshold: 4 });
  for (const value of ['a', '', null, 'a', 7, undefined, '7', 'a']) statistics.probe(value);
  expect(statistics.result(10)).toMatchObject({
    valueCount: 8,
    recordCount: 10,
    valueRatio: 0.8,
    nullCount: 2,
    nullRatio: 0.25,
    nullRecordRatio: 0.2,
    emptyCount: 1,
    storageTypes: { string: 5, number: 1 },
    uniqueStorageType: null,
    distinctCount: 4,
    mean: null,
  });
  expect(new Set(statistics.result().distinctValues)).toEqual(new Set(['a', '', 7, '7']));
  statistics.probe('one more');
  expect(statistics.result().distinctValues).toBeNull();
  expect(new FieldStatistics('v').result()).toMatchObject({ valueRatio: 0, nullRatio: 0, min: null, distinctCount: 0 });
});

test('sums and extremes are exact where doubles are not', () => {
  expect(summaryOf('decimal', Array(10).fill(0.1)).sum).toBe(1);
  expect(summaryOf('integer', Array(100).fill(999_999_999_999_999)).sum).toBe(99_999_999_999_999_900n);
  expect(summaryOf('integer', [2n ** 63n - 1n, 2n ** 63n - 2n])).toMatchObject({
    min: 2n ** 63n - 2n,
    max: 2n ** 63n - 1n,
    distinctCount: 2,
    sum: 2n ** 64n - 3n,
  });
  expect(summaryOf('decimal', [new Decimal('0.10000000000000000001'), -0.1, 1e21]).sum).toEqual(
    new Decimal('1000000000000000000000.00000000000000000001'),
  );
});

test('numbers have quantiles, a deviation and a histogram, without NaN', () => {
  const summary = summaryOf('float', [2, 4, 4, 4, 5, 5, 7, 9, Number.NaN, null]);
  expect(summary).toMatchObject({
    mean: 5,
    quantiles: { p25: 4, p50: 4.5, p75: 5.5 },
    notFinite: { count: 1, lines: [9] },
    max: 9,
  });
  expect(summary.deviation).toBeCloseTo(Math.sqrt(32 / 7), 12);
  expect(summary.histogram.filter(({ count }) => count > 0).map(({ from, count }) => [from, count])).toEqual([
    [2, 1],
    [4, 3],
    [5, 2],
    [7, 1],
    [9, 1],
  ]);
});

test('equal values count once however they are spelt', async () => {
  const text =
    'n,at,ok\n1.50,2024-01-01T09:00:00+09:00,TRUE\n1.5,2024-01-01 00:00:00.000Z,true\n15e-1,2023-12-31T19:00:00-05:00,True\n';
  const { fields } = await audit(fromBytes(text, { name: 'a.csv' }));
  expect(fields.map(({ distinctCount, min }) => [distinctCount, min])).toEqual([
    [1, 1.5],
    [1, '2024-01-01T00:00:00Z'],
    [1, true],
  ]);
  expect(
    summaryOf('datetime', ['0001-01-01T00:00:00', '9999-12-31T23:59:59.000002', '9999-12-31T23:59:59.000001']),
  ).toMatchObject({
    distinctCount: 3,
    min: '0001-01-01T00:00:00',
    max: '9999-12-31T23:59:59.000002',
  });
});

test('text has lengths in characters, types and patterns', () => {
  expect(summaryOf('string', ['AB-12', 'XY-34', '😀é', '7'])).toMatchObject({
    lengths: { min: 1, max: 5, mean: 3.25 },
    patterns: [
      { pattern: 'A-99', count: 2 },
      { pattern: '9', count: 1 },
      { pattern: 'a', count: 1 },
    ],
    textTypes: [
      { type: 'text', count: 3 },
      { type: 'integer', lines: [4] },
    ],
  });
});

test('past the exact size, estimates are marked and within 1%', () => {
  const count = 600_000;
  // A permutation of 0 to 399,999, with every third value -1.
  const values = Array.from({ length: count }, (_, index) =>
    index % 3 === 0 ? -1 : ((index - Math.ceil(index / 3)) * 7919) % 400_000,
  );
  const parts = [probed('integer', values.slice(0, 450_000)), probed('integer', values.slice(450_000))];
  parts[0].merge(parts[1]);
  for (const summary of [summaryOf('integer', values), parts[0].result()]) {
    expect(summary).toMatchObject({ distinctExact: false, quantilesExact: false, sum: 79_999_600_000, max: 399_999 });
    expect(Math.abs(summary.distinctCount / 400_001 - 1)).toBeLessThan(0.01);
    for (const share of [50, 75, 95, 99])
      expect(Math.abs((200_000 + summary.quantiles[`p${share}`]) / count - share / 100)).toBeLessThan(0.01);
    expect(summary.topValues[0].value).toBe(-1);
    expect(summary.topValues[0].count + summary.topValuesError).toBeGreaterThanOrEqual(200_000);
    expect(summary.topValuesError).toBeLessThan(count / 1000);
  }
});

test('any split of the input, merged, agrees with one pass', () => {
  const columns = {
    integer: fc.oneof(fc.integer({ min: -5, max: 5 }), fc.bigInt(2n ** 62n, 2n ** 62n + 3n)),
    decimal: fc.integer({ min: -9999, max: 9999 }).map((cents) => cents / 100),
    string: fc.string({ unit: fc.constantFrom('a', 'A', '1', ' ', '-', 'é'), maxLength: 3 }),
    date: fc
      .date({ min: new Date(0), max: new Date(2e12), noInvalidDate: true })
      .map((date) => date.toISOString().slice(0, 10)),
    boolean: fc.boolean(),
    json: fc.oneof(fc.integer({ min: 0, max: 2 }), fc.constantFrom('a', { k: [1] }, true)),
  };
  const inputs = fc.oneof(
    ...Object.entries(columns).map(([type, value]) =>
      fc.tuple(fc.constant(type), fc.array(fc.array(fc.option(value), { maxLength: 25 }), { maxLength: 5 })),
    ),
  );
  const property = fc.property(inputs, ([type, parts]) => {
    const merged = probed(type, []);
    for (const part of parts) merged.merge(probed(type, part, {}, merged.result().valueCount + 1));
    const [{ deviation, ...rest }, { deviation: expected, ...whole }] = [
      merged.result(),
      summaryOf(type, parts.flat()),
    ];
    expect(rest).toEqual(whole);
    // Only the rounding of doubles may differ, which goes by the size of the values.
    expect(Math.abs((deviation ?? 0) - (expected ?? 0))).toBeLessThanOrEqual(
      Math.abs(whole.mean ?? 0) * 1e-14 + (expected ?? 0) * 1e-12,
    );
  });
  fc.assert(property, { seed: 5, numRuns: 400 });
});

test('a probe of your own sees every value, and changes none', async () => {
  const seen = [];
  const probe = { probe: (value, row) => seen.push([row, value]), merge() {}, result: () => seen };
  const statistics = new FieldStatistics('n');
  const path = scratch();
  await copy(fromRecords([{ n: 4 }, { n: null }]), path('a.json'), { steps: [probing({ n: [probe, statistics] })] });
  expect([seen, statistics.result().sum, (await readAll(path('a.json'))).rows]).toEqual([
    [
      [1, 4],
      [2, null],
    ],
    4,
    [[4], [null]],
  ]);
});

const filler = (make) => Array.from({ length: 40 }, (_, index) => make(index));

test.each([
  ['EMPTY_FIELD', filler(() => null), /no values/],
  ['CONSTANT_FIELD', filler(() => 'x'), /Every value is "x"/],
  ['CANDIDATE_KEY', filler((index) => index), /could be a key/],
  ['MIXED_TYPES', [...filler((index) => `${index % 9}`), 'five'], /97.6% integers; the other is on row 41/],
  ['MIXED_TYPES', [...filler((index) => index % 9), 'five'], /mixes numbers \(40\) and text \(1\)/],
  ['STRAY_SPACES', ['a', 'a', 'b ', '\u00a0c'], /2 values \(rows 3, 4\)/],
  ['CASE_VARIANTS', ['Oslo', 'OSLO', 'Oslo', 'Rome'], /"OSLO" and "Oslo"/],
  ['PLACEHOLDER', [...filler((index) => index % 9), -999], /-999 may stand.*row 41/],
  ['PLACEHOLDER', [...filler((index) => `2024-01-1${index % 9}`), '1900-01-01'], /1900-01-01 may stand/],
  ['PLACEHOLDER', ['red', 'red', 'unknown'], /"unknown" may stand/],
  ['OUTLIERS', [...filler((index) => index % 9), 4000], /1 value lies far above.*4000 \(row 41\)/],
  ['NULL_AND_EMPTY', ['a', '', null], /1 null and 1 empty string/],
])('finds %s', async (code, values, message) => {
  const { findings } = await audit(fromRecords(values.map((v) => ({ v }))));
  expect(findings).toMatchObject([{ code, field: 'v', message: expect.stringMatching(message) }]);
});

test('finds nothing in ordinary values', async () => {
  const records = filler((index) => ({
    country: ['NA', 'NO', 'SE'][index % 3],
    price: 980 + (index % 20),
    zip: `0${index % 7}`,
  }));
  expect((await audit(fromRecords(records))).findings).toEqual([]);
});
