import { writeFileSync } from 'node:fs';
import { phase, pipeline, source, target } from 'decant';
import { Temporal } from 'temporal-polyfill';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../../../test/helpers.ts';
import { text } from './helpers.ts';

afterEach(() => vi.unstubAllEnvs());

class Adder {
  readonly #amount: number;
  constructor(amount: number) {
    this.#amount = amount;
  }
  process(rows) {
    return rows.map((row) => ({ n: row.n + this.#amount }));
  }
}

class Box {
  constructor(readonly content) {}
}

/** Each makes a step with the same text, whose result depends on the number. */
const STEPS = {
  'the start of a counter': (next) => () => ({ id: next++ }),
  'a date that it adds to': (day) => {
    const start = new Temporal.PlainDate(2020, 1, day);
    return (row) => ({ day: start.add({ days: row.n }) });
  },
  'a set that it also fills': (first) => {
    const seen = new Set([first]);
    return (row) => {
      const isNew = !seen.has(row.n);
      seen.add(row.n);
      return { isNew };
    };
  },
  'a bound argument': (n) => ((amount, row) => ({ n: row.n + amount })).bind(null, n),
  'a private field': (n) => new Adder(n),
  'an instance in an instance': (n) => {
    const box = new Box(new Box(n));
    return () => ({ n: box.content.content });
  },
  "a function's property": (n) => {
    const rule = Object.assign(() => {}, { n });
    return () => ({ n: rule.n });
  },
  'an Intl format': (digits) => {
    const format = new Intl.NumberFormat('en', { minimumFractionDigits: digits });
    return (row) => ({ n: format.format(row.n) });
  },
  'a destructured environment variable': (n) => {
    vi.stubEnv('AMOUNT', String(n));
    return () => {
      const { AMOUNT } = process.env;
      return { AMOUNT };
    };
  },
};

async function reuses(path, steps, from = source(path('in.csv'))) {
  const { checkpoints } = await pipeline([from, ...steps]).run({ folder: path('output'), resume: true });
  return checkpoints.map(({ isReused }) => isReused);
}

test.each(Object.keys(STEPS))('a checkpoint is stale after a change in %s', async (name) => {
  const path = scratch({ 'in.csv': 'n\n1\n' });
  const outcomes = [];
  for (const n of [1, 1, 2]) outcomes.push(...(await reuses(path, [phase('A', {}, [STEPS[name](n)])])));
  expect(outcomes).toEqual([false, true, false]);
});

test('a tally that no step reads makes none stale, and a counter that two phases share does', async () => {
  const path = scratch({ 'in.csv': 'n\n1\n' });
  let tally = 0;
  const counting = (row) => {
    tally++;
    return row;
  };
  const twice = (step) => reuses(path, [phase('A', {}, [step]), phase('B', {}, [step])]);
  await twice(counting);
  expect([await twice(counting), tally]).toEqual([[true, true], 2]);
  const numbering = STEPS['the start of a counter'];
  await twice(numbering(1));
  expect(await twice(numbering(1))).toEqual([false, false]);
});

test('a checkpoint is stale when a schema file, or the location behind env:, has changed', async () => {
  const path = scratch({ 'in.csv': 'n\n1\n' });
  const run = (type, to) => {
    writeFileSync(path('schema.json'), JSON.stringify({ fields: [{ name: 'n', type }] }));
    vi.stubEnv('OUT', path(to));
    const steps = [phase('A', {}), target('env:OUT', { mode: 'replace' })];
    return reuses(path, steps, source(path('in.csv'), { schema: path('schema.json') }));
  };
  await run('integer', 'a.ndjson');
  expect(await run('integer', 'b.ndjson')).toEqual([true, false]);
  expect(await run('string', 'b.ndjson')).toEqual([false, false]);
  expect(text(path('b.ndjson'))).toBe('{"n":"1"}\n');
});
