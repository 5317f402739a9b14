import { readdirSync, readFileSync } from 'node:fs';
import { commitInDoubt, singleTableEndpoint, TargetStream } from '@decant/core';
import { copy, fromRecords, PartialCommitError } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../helpers.ts';

function failingAt(phase: 'stage' | 'prepare' | 'commit', error: Error) {
  const done = async () => {};
  const transaction = {
    stage: async ({ fields }) => ({ fields, write: done }),
    prepare: done,
    commit: done,
    abort: done,
    [phase]: () => Promise.reject(error),
  };
  return new TargetStream(singleTableEndpoint('store', { begin: () => transaction }));
}

const rows = () => fromRecords([{ n: 1 }]);

test('a target that fails to prepare keeps the others from landing', async () => {
  const path = scratch();
  const copying = copy(rows(), [path('a.csv'), failingAt('prepare', new Error('No.')), path('b.csv')]);
  await expect(copying).rejects.toMatchObject({ code: 'STORE_FAILED' });
  expect(readdirSync(path())).toEqual([]);
});

test.each([
  ['fails', new Error('No.'), [], 'store', /Not written: store/],
  ['is in doubt', commitInDoubt(new Error('Lost.')), [], 'store', /Not known to be written: store/],
  ['gets halfway', new PartialCommitError(['x'], ['y'], new Error('No.')), ['x'], 'y', /Not written: y/],
])('if a later commit %s, the error says what has landed', async (_, error, alsoLanded, failed, message) => {
  const path = scratch();
  await expect(copy(rows(), [path('a.csv'), failingAt('commit', error), path('b.csv')])).rejects.toMatchObject({
    landed: [path('a.csv'), ...alsoLanded],
    notLanded: [failed, path('b.csv')],
    message: expect.stringMatching(message),
  });
  expect([readdirSync(path()), readFileSync(path('a.csv'), 'utf8')]).toEqual([['a.csv'], 'n\n1\n']);
});

test("a store's own partial commit reaches the caller whole", async () => {
  const error = new PartialCommitError(['x'], ['y'], new Error('No.'));
  await expect(copy(rows(), failingAt('commit', error))).rejects.toMatchObject({ landed: ['x'], notLanded: ['y'] });
});

test('a step is closed once, even if no row reaches it', async () => {
  let closings = 0;
  const step = { name: 'own', start: (fields) => ({ fields, process: (batch) => batch, close: () => closings++ }) };
  await expect(copy(rows(), failingAt('stage', new Error('No.')), { steps: [step] })).rejects.toThrow('No.');
  await copy(rows(), scratch()('a.csv'), { steps: [step], dryRun: true });
  await copy(rows(), scratch()('a.csv'), { steps: [step] });
  expect(closings).toBe(3);
});
