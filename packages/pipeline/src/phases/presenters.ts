import { isTemporal, memoize, scanTimeText, TIME, TIME_TYPES, type Value } from '@decant/core';
import type { Presenters } from '../graph/records.ts';
import type { Columns } from './column.ts';

/** Temporal holds nanoseconds. */
const TOO_FINE = /\.\d{10}/;

/** Gives the steps Temporal values for the declared dates and times. */
export async function presentersFor(columns: Columns): Promise<Presenters> {
  const timed = Object.entries(columns).filter(([, { type = '' }]) => isTemporal(type));
  if (timed.length === 0) return new Map();
  const { Temporal } = await import('temporal-polyfill');
  const classes = {
    date: Temporal.PlainDate,
    time: Temporal.PlainTime,
    datetime: Temporal.PlainDateTime,
    timestamp: Temporal.Instant,
  };
  return new Map(
    timed.map(([name, { type }]) => {
      // A step or the `warn` policy may have left something else in the column.
      const read = memoize((text: string): unknown => {
        const shape = scanTimeText(text);
        const kind = shape < 0 ? undefined : TIME_TYPES[shape & TIME.kindMask];
        return kind && kind === type && !TOO_FINE.test(text) ? classes[kind].from(text) : text;
      });
      return [name, (value: Value) => (typeof value === 'string' ? read(value) : value)];
    }),
  );
}
