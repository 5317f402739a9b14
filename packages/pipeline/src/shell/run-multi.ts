import { setMaxListeners } from 'node:events';
import { rename } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { counted, grouped, inDataset, throwIfAborted } from '@decant/core';
import { hashOf } from '../sequence/digests.ts';
import type { Work } from '../sequence/task.ts';
import { remove } from '../sequence/working-folder.ts';
import { GatheredOutputs } from './gathered-outputs.ts';
import type { Shell } from './shell.ts';
import type { CommandStep } from './steps.ts';
import { factsUsedBy } from './tokens.ts';

const PROGRESS_MS = 1000;
/** Holds what the call that failed had written. */
const FAILED = 'tmp_failed';

/** By each input's path within its folder, a hash of what its call reads: the file, or all if it is given their folder. */
async function digestsOf({ command }: CommandStep, { inputs, digestOf }: Work): Promise<Map<string, string>> {
  const digests = new Map<string, string>();
  for (const file of inputs.files) digests.set(relative(inputs.folder, file), await digestOf(file));
  const facts = factsUsedBy(command);
  if (!facts.has('previous_dir') && !facts.has('input_dir')) return digests;
  const ofAll = hashOf(JSON.stringify([...digests]));
  return new Map([...digests.keys()].map((input) => [input, ofAll]));
}

/** Each call has a folder to itself, beside the step's, so that only whole outputs arrive and none overwrites another. */
export async function runMulti(step: CommandStep, work: Work, shell: Shell): Promise<void> {
  const digests = await digestsOf(step, work);
  const gathered = await GatheredOutputs.open(work, digests);
  const waiting = [...digests].filter(([input]) => !gathered.has(input));
  let done = digests.size - waiting.length;
  if (digests.size === 0) work.log.write('warn', 'There are no files to run on.');
  if (done > 0) work.log.write('info', `Skipped ${counted(done, 'file')} that an earlier run finished.`);

  let reportedAt = performance.now();
  const report = (): void => {
    if (done < digests.size && performance.now() - reportedAt < PROGRESS_MS) return;
    reportedAt = performance.now();
    const percent = Math.floor((done / digests.size) * 100);
    work.log.write('info', `${grouped(done)} of ${counted(digests.size, 'file')} (${percent}%)`);
  };

  const failure = new AbortController();
  const signal = AbortSignal.any([work.signal, failure.signal]);
  setMaxListeners(0, signal);
  const queue = waiting.values();
  const workThrough = async (): Promise<void> => {
    for (const [input, digest] of queue) {
      if (signal.aborted) return;
      let cwd: string | undefined;
      try {
        cwd = await work.scratch();
        await shell.run({ cwd, file: join(work.inputs.folder, input), label: input, signal });
        gathered.add(input, digest, cwd);
        await remove(cwd);
      } catch (error) {
        if (signal.aborted) return;
        failure.abort(inDataset(error, input));
        if (cwd) await rename(cwd, join(work.folder, FAILED)).catch(() => {});
        return;
      }
      done++;
      report();
    }
  };
  const length = Math.min(step.concurrency ?? availableParallelism(), waiting.length);
  await Promise.all(Array.from({ length }, workThrough));
  failure.signal.throwIfAborted();
  throwIfAborted(work.signal);
}
