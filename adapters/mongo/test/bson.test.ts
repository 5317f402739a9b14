import { ByteWriter } from '@decant/core';
import fc from 'fast-check';
import { Decimal128 } from 'mongodb';
import { expect, test } from 'vitest';
import { millisecondsOf, writeIsoDate } from '../src/bson/dates.ts';
import { MISFIT, PUTS } from '../src/bson/from-text.ts';
import { textOfRaw } from '../src/bson/to-text.ts';

const RUNS = { numRuns: 5000 };

function put(form: keyof typeof PUTS, text: string) {
  const writer = new ByteWriter();
  const type = PUTS[form](writer, Buffer.from(text), 0, text.length);
  return { type, bytes: writer.written() };
}

test('dates agree with Date, from year 1 to 9999', () => {
  const range = {
    min: new Date('0001-01-01T00:00:00Z'),
    max: new Date('9999-12-31T23:59:59.999Z'),
    noInvalidDate: true,
  };
  const property = fc.property(fc.date(range), (date) => {
    const iso = date.toISOString();
    const writer = new ByteWriter();
    writeIsoDate(writer, date.getTime(), 'timestamp');
    expect(writer.written().toString()).toBe(iso.replace('.000', ''));
    expect(millisecondsOf(Buffer.from(iso), 0, iso.length)).toBe(date.getTime());
  });
  fc.assert(property, RUNS);
});

test('the days around every new year and leap day agree with Date', () => {
  const wrong = [];
  for (let year = 1; year <= 9999; year++) {
    for (const day of ['01-01', '02-28', '03-01', '12-31']) {
      const milliseconds = Date.parse(`${String(year).padStart(4, '0')}-${day}`) + (day === '02-28' ? 86_400_000 : 0);
      const writer = new ByteWriter(16);
      writeIsoDate(writer, milliseconds, 'date');
      if (writer.written().toString() !== new Date(milliseconds).toISOString().slice(0, 10)) wrong.push([year, day]);
    }
  }
  expect(wrong).toEqual([]);
});

test.each([
  ['2024-06-01T12:00:00.120000+05:30', Date.parse('2024-06-01T06:30:00.12Z')],
  ['2024-06-01 12:00:00-00:30', Date.parse('2024-06-01T12:30:00Z')],
  ['2024-06-01T12:00:00.0001', Number.NaN],
  ['0001-01-01T00:00:00+01:00', Number.NaN],
])('the instant of %s', (text, expected) => {
  expect(millisecondsOf(Buffer.from(text), 0, text.length)).toBe(expected);
});

test("decimals are the driver's own bytes, and come back with the same digits", () => {
  const property = fc.property(fc.stringMatching(/^-?(0|[1-9][0-9]{0,17})(\.[0-9]{0,14}[1-9])?$/), (digits) => {
    const value = put('decimal', digits);
    expect(value.bytes).toEqual(Buffer.from(Decimal128.fromString(digits).bytes));
    expect(textOfRaw(value, 'decimal')).toBe(digits);
  });
  fc.assert(property, RUNS);
  expect(textOfRaw(put('decimal', '12.500'), 'decimal')).toBe('12.500');
  expect(put('decimal', `1.${'1'.repeat(34)}`).type).toBe(MISFIT);
});

test('integers come back the same within 64 bits, and are refused beyond', () => {
  const integers = fc
    .integer({ min: 1, max: 66 })
    .chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits)));
  const property = fc.property(integers, (integer) => {
    const value = put('integer', String(integer));
    if (BigInt.asIntN(64, integer) === integer) expect(textOfRaw(value, 'integer')).toBe(String(integer));
    else expect(value.type).toBe(MISFIT);
  });
  fc.assert(property, RUNS);
});
