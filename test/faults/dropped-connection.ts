import { existsSync } from 'node:fs';
import { copy } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../helpers.ts';
import type { Break } from './proxy.ts';
import type { Store } from './stores.ts';
import { errorOf, IS_SWEEP, type Moment, nameOf, seeded, summaryAt, summaryOf, Trial } from './trial.ts';

async function dropAt(store: Store, mode: Trial['mode'], moment: Moment, how: Omit<Break, 'when'>) {
  const trial = await Trial.begin(store, mode);
  const error = await trial.run((name, index) => {
    if (index === moment.index) store.line.break({ when: name === 'sent' ? 'answer' : 'now', ...how });
  });
  store.line.mend();
  const message = `${mode} ${nameOf(moment)} ${JSON.stringify(how)} ${error}`;
  const [old, whole] = trial.outcomes;
  const allowed = { none: [whole], CONNECTION_FAILED: [old], COMMIT_IN_DOUBT: [old, whole] };
  expect(Object.keys(allowed), message).toContain(error?.code ?? 'none');
  await trial.expectRecovery(allowed[error?.code ?? 'none'], message);
}

export function droppedConnection(store: Store) {
  test.each(store.modes)('a connection that drops in %s gives an error that is true to the outcome', async (mode) => {
    for (const moment of await Trial.someMoments(store, mode)) {
      await dropAt(store, mode, moment, { isPolite: moment.index % 4 < 2 });
    }
  });

  test('a reset as the commit of an append begins gives an error that is true to the outcome', async () => {
    const sends = (await Trial.momentsOf(store, 'append')).filter(
      ({ name, phase }) => /^sen[dt]$/.test(name) && phase === 'committing',
    );
    expect(sends).not.toEqual([]);
    for (const moment of sends.slice(0, 4)) await dropAt(store, 'append', moment, {});
  });

  test('a server that is lost in the commit gives an error that is true to the outcome', async () => {
    for (const mode of seeded(store.modes)) {
      for (const moment of await Trial.someMoments(store, mode, ['committing'], /sent/)) {
        await dropAt(store, mode, moment, { lasts: true });
      }
    }
  });

  test('a connection that drops in reading gives an error or every row', async () => {
    const trial = await Trial.forReading(store);
    const rows = trial.old;
    // The greeting, the catalog, and the rows themselves.
    const ranges = [400, 4000, rows.size * 120].map((end) => Array.from({ length: 99 }, (_, at) => (at * end) / 100));
    let count = 0;
    for (const afterBytes of ranges.flatMap((range) => seeded(range))) {
      for (const isPolite of IS_SWEEP ? [true, false] : [count % 2 === 0]) {
        const output = scratch()('out.csv');
        store.line.break({ when: 'answer', afterBytes, isPolite, lasts: IS_SWEEP && count % 3 === 0 });
        const error = await errorOf(copy(trial.place.location, output));
        store.line.mend();
        const message = `after ${afterBytes} bytes: ${error}`;
        if (error) expect([error.code, existsSync(output)], message).toEqual(['CONNECTION_FAILED', false]);
        else expect(await summaryAt(output), message).toBe(summaryOf(rows));
        count++;
      }
    }
    // A client that tries again may have come through all of those.
    store.line.break({ when: 'answer', afterBytes: rows.size * 60, lasts: true });
    await expect(trial.summary()).rejects.toMatchObject({ code: 'CONNECTION_FAILED' });
  });
}
