import {
  Batch,
  checkCount,
  decodeBatch,
  encodeBatch,
  type Field,
  limitRows,
  RunError,
  range,
  Spool,
  type StepRun,
} from '@decant/core';
import type { AnyRow, BuiltIn } from '../../graph/operator.ts';
import { checkOptionNames, checkPositive } from '../check-options.ts';
import { randomNumbers } from './random.ts';

/** Give one of `first`, `random`, `percent` and `every`. */
export interface SampleOptions {
  /** This many rows from the start. */
  readonly first?: number;
  /** This many rows, each as likely as any other. */
  readonly random?: number;
  /** Each row has this chance, from 0 to 100. */
  readonly percent?: number;
  /** The first row, and then one in every so many. */
  readonly every?: number;
  /** Makes `random` and `percent` choose the same rows in every run. */
  readonly seed?: number | string;
  /** Keeps the rows that are not in the sample. */
  readonly discard?: boolean;
}

const METHODS = ['first', 'random', 'percent', 'every'] as const;

/** `keeps` is asked about every row in turn, by its number from 0. */
function keeping(keeps: (number: number) => boolean): (batch: Batch) => Batch {
  let seen = 0;
  return (batch) => {
    const rows = range(0, batch.length).filter(() => keeps(seen++));
    return rows.length === batch.length ? batch : batch.take(rows);
  };
}

/** Reservoir sampling. The reservoir holds only numbers: the rows that may yet come out wait in a spool. */
function atRandom(fields: readonly Field[], count: number, { seed, discard = false }: SampleOptions): StepRun {
  const random = randomNumbers(seed);
  const spool = new Spool();
  const reservoir: number[] = [];
  let spooledCount = 0;
  const candidatesOf = keeping((number) => {
    const slot = number < count ? number : Math.floor(random() * (number + 1));
    if (slot < count) reservoir[slot] = spooledCount;
    const waits = slot < count || discard;
    if (waits) spooledCount++;
    return waits;
  });
  return {
    fields,
    process(batch) {
      const candidates = candidatesOf(batch);
      if (candidates.length > 0) spool.add(encodeBatch(candidates.withBadRows([])));
      return batch.take([]);
    },
    *finish() {
      const chosen = Float64Array.from(reservoir).sort();
      let place = 0;
      const outcomeOf = keeping((number) => {
        const isChosen = chosen[place] === number;
        if (isChosen) place++;
        return isChosen !== discard;
      });
      const next = spool.reader();
      for (let bytes = next(); bytes; bytes = next()) yield outcomeOf(new Batch(fields, decodeBatch(bytes)));
    },
    close: () => spool.close(),
  };
}

function checkOptions(options: SampleOptions): void {
  checkOptionNames(options, [...METHODS, 'seed', 'discard']);
  if (METHODS.filter((method) => options[method] !== undefined).length !== 1) {
    throw new RunError('INVALID_OPTION', `A sample takes exactly one of ${METHODS.join(', ')}.`);
  }
  const { first, random, percent = 0, every = 1 } = options;
  checkCount('first', first);
  checkCount('random', random);
  checkPositive('every', every);
  if (!(typeof percent === 'number' && percent >= 0 && percent <= 100)) {
    throw new RunError('INVALID_OPTION', `percent must be a number from 0 to 100, but is ${percent}.`);
  }
}

function membership({ first, every, percent = 0, seed }: SampleOptions): (number: number) => boolean {
  if (first !== undefined) return (number) => number < first;
  if (every !== undefined) return (number) => number % every === 0;
  const random = randomNumbers(seed);
  return () => random() * 100 < percent;
}

/** Keeps some of the rows, in their order. A number means that many from the start. */
export function sample<Row = AnyRow>(how: number | SampleOptions): BuiltIn<Row> {
  const options = typeof how === 'object' ? how : { first: how };
  checkOptions(options);
  const { first, random, discard = false } = options;
  return {
    name: 'sample',
    settings: options,
    start(fields) {
      if (random !== undefined) return atRandom(fields, random, options);
      if (first !== undefined && !discard) return limitRows(first).start(fields);
      const isInSample = membership(options);
      return { fields, process: keeping((number) => isInSample(number) !== discard) };
    },
  };
}
