import type { WriteMode } from 'decant';
import { expect, test } from 'vitest';
import type { Store } from './stores.ts';
import {
  errorOf,
  loaded,
  type Moment,
  nameOf,
  PHASES,
  pauseFor,
  type Rows,
  rowsOf,
  seeded,
  shareOf,
  summaryOf,
  Trial,
} from './trial.ts';

/** Holds a load at a moment, while another runs. Gives the errors of both. */
async function race(trial: Trial, moment: Moment, runRival: () => Promise<unknown>) {
  let rival: ReturnType<typeof errorOf> | undefined;
  const error = await trial.run((_, index) => {
    if (index !== moment.index) return undefined;
    rival = errorOf(runRival());
    return pauseFor(rival);
  });
  const errors = [error, await (rival ?? errorOf(runRival()))];
  expect(errors, nameOf(moment)).toContain(undefined);
  return errors;
}

/** The summaries that loads would give one after another, in either order. */
function serialOutcomes(old: Rows | undefined, loads: readonly (readonly [WriteMode, Rows])[]) {
  return [loads, loads.toReversed()].map((order) =>
    summaryOf(order.reduce((rows, [mode, added]) => loaded(rows, mode, added), old)),
  );
}

async function expectSerialOutcome(store: Store, mode: WriteMode, rivalMode: WriteMode, moment: Moment) {
  const trial = await Trial.begin(store, mode);
  const rows = rowsOf('rival', rivalMode === 'upsert' ? 13 : 5001, 4);
  const errors = await race(trial, moment, () => trial.load(rows, rivalMode));
  const message = `${nameOf(moment)} ${errors}`;
  const refusal = mode === 'create' ? /^(ALREADY_EXISTS|CHANGED_MEANWHILE)$/ : /^(CHANGED_MEANWHILE)?$/;
  expect(errors.map((error) => error?.code).join(''), message).toMatch(refusal);
  const landed = [[mode, trial.rows] as const, [rivalMode, rows] as const].filter((_, index) => !errors[index]);
  expect(serialOutcomes(trial.old, landed), message).toContain(await trial.summary());
  expect(await trial.place.leftovers(), message).toEqual([]);
}

/** The narrowest gap, between a check and the rename that relies on it. */
export function rivalAtEachRename(store: Store) {
  test('a replace that comes just before any rename of an append is not lost', async () => {
    const renames = (await Trial.momentsOf(store, 'append')).filter(({ name }) => name === 'rename');
    expect(renames).not.toEqual([]);
    for (const moment of renames) await expectSerialOutcome(store, 'append', 'replace', moment);
  });
}

export function rivalWriter(store: Store) {
  const pairs = [...store.modes.map((mode) => [mode, mode]), ['append', 'replace'], ['replace', 'append']];

  test.each(shareOf(store, pairs))(
    '%s and %s at once land one after the other, or one gives way',
    async (mode, rivalMode) => {
      const isUnguarded = store.lacksLocks && mode === 'append' && rivalMode === 'replace';
      for (const moment of await Trial.someMoments(store, mode, isUnguarded ? ['writing', 'preparing'] : PHASES)) {
        await expectSerialOutcome(store, mode, rivalMode, moment);
      }
    },
  );

  test('two loads into one store at once lose no dataset', async ({ skip }) => {
    skip(!(await store.newPlace()).neighbour, 'It holds one dataset.');
    for (const mode of seeded(store.modes)) {
      for (const moment of await Trial.someMoments(store, mode)) {
        const [trial, rows] = [await Trial.begin(store, mode), rowsOf('rival', 1, 4)];
        const { neighbour } = trial.place;
        const errors = await race(trial, moment, () => trial.load(rows, 'create', neighbour));
        const message = `${mode} ${nameOf(moment)} ${errors}`;
        expect(errors.map((error) => error?.code).join(''), message).toMatch(/^(CHANGED_MEANWHILE)?$/);
        expect(await trial.summary(neighbour), message).toBe(summaryOf(errors[1] ? undefined : rows));
        await trial.expectClean(errors[0] !== undefined, message);
      }
    }
  });
}
