import { expect, test } from 'vitest';
import { decant } from '../helpers.ts';
import type { Store } from './stores.ts';
import { type Moment, nameOf, pauseFor, seeded, shareOf, Trial } from './trial.ts';

const PRELOAD = `--no-warnings --import ${new URL('signal-self.js', import.meta.url)}`;

async function signalAt(store: Store, mode: Trial['mode'], signal: string, moment: Moment) {
  const trial = await Trial.begin(store, mode);
  const env = { NODE_OPTIONS: PRELOAD, FAULT_SIGNAL: signal, FAULT_MOMENT: String(moment.index) };
  const { stdout, ...ending } = await decant(trial.commandLine, { env });
  if (stdout.startsWith('struck')) return { trial, ...ending };
  // Writes that a driver joins, or a heartbeat, can make one run a few moments shorter than another.
  expect([ending.code, moment.index > 0], ending.stderr).toEqual([0, true]);
  return signalAt(store, mode, signal, { ...moment, index: moment.index - 1 });
}

export function stoppedWriter(store: Store) {
  test.each(store.modes)(
    'kill -9 in %s leaves the old rows or the whole result, and the next run clears up',
    async (mode) => {
      for (const moment of await Trial.someMoments(store, mode)) {
        const { trial, code } = await signalAt(store, mode, 'SIGKILL', moment);
        expect(code).toBeNull();
        await trial.expectRecovery(trial.outcomes, nameOf(moment));
      }
    },
  );

  test.each(shareOf(store, store.modes))(
    'an abort in %s leaves the old rows and nothing else, or comes too late',
    async (mode) => {
      for (const moment of await Trial.someMoments(store, mode)) {
        const [trial, stopping] = [await Trial.begin(store, mode), new AbortController()];
        const abort = (_: string, index: number) => void (index === moment.index && stopping.abort());
        const error = await trial.run(abort, { signal: stopping.signal });
        expect(moment.phase === 'writing' ? ['ABORTED'] : ['ABORTED', undefined], error?.message).toContain(
          error?.code,
        );
        await trial.expectClean(error !== undefined, nameOf(moment));
      }
    },
  );

  test('Ctrl-C exits with 130 and the old rows, or comes too late', async () => {
    for (const mode of seeded(store.modes)) {
      for (const moment of await Trial.someMoments(store, mode)) {
        const { trial, code, stderr } = await signalAt(store, mode, 'SIGINT', moment);
        expect(`${code} ${stderr}`).toMatch(/^(0 |130 error: .*Nothing was committed\.\n$)/);
        await trial.expectClean(code !== 0, `${mode} ${nameOf(moment)}`);
      }
    }
  });
}

/** Files are at each moment what a kill would leave, so a reader can try every moment of the commit in one run. */
export function readerAtEachMoment(store: Store) {
  test.each(shareOf(store, store.modes))(
    'throughout the commit of %s, a reader finds the old rows or the whole result',
    async (mode) => {
      const { index: first } = (await Trial.momentsOf(store, mode)).find(({ phase }) => phase === 'committing');
      const trial = await Trial.begin(store, mode);
      const looks: Promise<string>[] = [];
      const error = await trial.run((name, index) => {
        if (index < first || name === 'statement') return undefined;
        looks.push(trial.summary().catch(String));
        return pauseFor(looks.at(-1));
      });
      // A reader that was slower than the pause may have been overtaken, and must then say so.
      const seen = (await Promise.all(looks)).filter((summary) => !/changed while|was removed while/.test(summary));
      expect(seen.length).toBeGreaterThan(0);
      expect(trial.outcomes).toEqual(expect.arrayContaining(seen));
      await trial.expectClean(error !== undefined, 'at the end');
    },
  );
}
