import { existsSync } from 'node:fs';
import { copy, fromRecords, type Step, source } from 'decant';
import { expect, test } from 'vitest';
import { collect, scratch } from '../helpers.ts';
import type { Store } from './stores.ts';
import { errorOf, pauseFor, rowsOf, summaryAt, summaryOf, Trial } from './trial.ts';

/** Calls `act` as the first batch passes. */
export function atFirstBatch(act: () => unknown): Step {
  let acting: unknown;
  const process = async (batch) => {
    acting ??= Promise.resolve(act());
    await acting;
    return batch;
  };
  return { name: 'act', start: (fields) => ({ fields, process }) };
}

export function changedSource(store: Store) {
  // BigQuery's pages are of one moment, but its stand-in keeps no old versions.
  test.skipIf(store.name === 'BigQuery')(
    'a source that is replaced while it is read gives one version or an error',
    async () => {
      const trial = await Trial.forReading(store);
      const [other, output] = [rowsOf('two', 1, trial.old.size), scratch()('out.csv')];
      let replacing: Promise<unknown>;
      const replace = atFirstBatch(() => {
        replacing = trial.load(other, 'replace');
        // In SQLite a writer waits for the reader.
        return store.name === 'SQLite' ? pauseFor(replacing) : replacing;
      });
      const error = await errorOf(copy(trial.place.location, output, { format: store.format, steps: [replace] }));
      await replacing;
      if (error) expect([error.code, existsSync(output)], error.message).toEqual(['CHANGED_MEANWHILE', false]);
      else expect([summaryOf(trial.old), summaryOf(other)]).toContain(await summaryAt(output));
    },
  );

  test('a source whose types change between two readings gives one version or an error', async () => {
    const { location } = (await Trial.begin(store, 'create')).place;
    const { format } = store;
    await copy(fromRecords([{ a: 1, b: 2 }]), location, { to: format });
    const input = source(location, { format });
    expect(await collect(input.records())).toEqual([{ a: 1, b: 2 }]);
    await input.endpoint.use(async ({ connection, dataset }) => connection.holdsMany && connection.destroy(dataset));
    await copy(fromRecords([{ b: 'x', a: '007' }]), location, { to: format, mode: 'replace' });
    const again = await collect(input.records()).catch((error) => error.code);
    expect(['CHANGED_MEANWHILE', [{ a: 1, b: 2 }], [{ a: '007', b: 'x' }]]).toContainEqual(again);
  });
}
