import { expect, test } from 'vitest';
import { ByteWriter } from '../src/batch/byte-writer.ts';
import { daysAt, fractionAt, isInCalendar, secondsAt, writeDate } from '../src/values/calendar.ts';
import { shortestSingle } from '../src/values/single.ts';

const DAY_MS = 86_400_000;
const [FIRST, LAST] = ['0001-01-01', '9999-12-31'].map((date) => Date.parse(date) / DAY_MS);

test('counts days as Date does', () => {
  const writer = new ByteWriter();
  const cycle = Array.from({ length: 146_097 }, (_, index) => index - 30_000);
  const wrong = [FIRST, LAST, ...cycle].filter((days) => {
    writer.length = 0;
    writeDate(writer, days);
    return Date.parse(writer.written().toString()) !== days * DAY_MS || daysAt(writer.bytes, 0) !== days;
  });
  expect(wrong).toEqual([]);
  expect([FIRST - 0.5, FIRST, LAST + 0.5, LAST + 1].map(isInCalendar)).toEqual([false, true, true, false]);
});

test.each([
  ['1970-01-02', 86_400, 0],
  ['01:00:01', 3601, 0],
  ['00:00:00.25', 0, 250],
  ['1969-12-31 23:59:59.9999', -1, 999],
  ['1970-01-01T00:00:00.5Z', 0, 500],
  ['1970-01-01T00:00:00+05:30', -19_800, 0],
  ['1970-01-01T00:00:00.01-01:00', 3600, 10],
])('reads the seconds of %s, and nothing after it', (text, seconds, milliseconds) => {
  const bytes = Buffer.from(`-${text}.11111111.111`);
  const end = text.length + 1;
  expect([secondsAt(bytes, 1, end), fractionAt(bytes, 1, end, 3)]).toEqual([seconds, milliseconds]);
});

test.each([0.1, -0, 1e-45, 1e-40, 3.4028235e38, 16_777_216, 1.0000001, Number.NaN, Number.NEGATIVE_INFINITY])(
  'gives %d back from a float of four bytes',
  (number) => expect(shortestSingle(Math.fround(number))).toBe(number),
);
