import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ValueColumn } from '../src/batch/column.ts';
import { packed } from '../src/batch/pack-text.ts';
import { TextColumn } from '../src/batch/text-column.ts';
import { numberText } from '../src/values/json.ts';

test('a packed number is spelt as any other is', () => {
  const short = fc.tuple(fc.maxSafeInteger(), fc.nat(16), fc.nat(9)).map(([digits, cut, scale]) => {
    return Number(`${Math.trunc(digits / 10 ** cut)}e-${scale}`);
  });
  const edges = fc.constantFrom(0, -0, 1e-6, 1e-7, 1e15, 1e21, 0.1 + 0.2, 2 ** 31, 999_999_999_999_999);
  const numbers = fc.array(fc.oneof(short, edges, fc.double({ noNaN: true, noDefaultInfinity: true })), {
    minLength: 1,
  });
  fc.assert(
    fc.property(numbers, (values) => {
      const column = packed(new ValueColumn(values)) as TextColumn;
      expect(column.as('string').values()).toEqual(values.map(numberText));
      expect(column.values()).toEqual(values);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('only what text can hold exactly is packed', () => {
  for (const values of [
    ['a', '', null],
    [true, null, false],
  ]) {
    const column = packed(new ValueColumn(values));
    expect([column instanceof TextColumn, column.values()]).toEqual([true, values]);
  }
  for (const values of [[1, '1'], [1, Number.NaN], ['\ud800'], [1n], [null], [[1]]]) {
    const column = new ValueColumn(values);
    expect(packed(column)).toBe(column);
  }
});
