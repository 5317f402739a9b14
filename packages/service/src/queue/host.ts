// The inside of a job's process.
import { setMaxListeners } from 'node:events';
import { quote, RunError } from '@decant/core';
import { entryOf } from '../own-log.ts';
import { failed } from './endings.ts';
import type { JobContext, JobOutcome } from './job.ts';
import { JOB_KINDS } from './kinds.ts';
import type { Assignment, FromHost, ToHost } from './messages.ts';

function send(message: FromHost): void {
  process.send?.(message);
}

async function perform({ kind: name, payload, ...rest }: Assignment, signal: AbortSignal): Promise<JobOutcome> {
  try {
    const kind = await JOB_KINDS[name]();
    const checked = kind.payload.safeParse(payload);
    if (!checked.success) {
      throw new RunError('INVALID_OPTION', `That is not a job of the kind ${quote(name)}.`, {
        hint: 'Run the same release of Decant on every machine.',
      });
    }
    const log: JobContext['log'] = (level, message, step) => send({ entry: entryOf(level, message, step) });
    return { state: 'succeeded', result: await kind.run(checked.data, { ...rest, signal, log }) };
  } catch (error) {
    return failed(error);
  }
}

/** Runs the jobs that the parent process sends, one at a time. */
export function hostJobs(): void {
  let controller: AbortController | undefined;
  process.on('message', async (message: ToHost) => {
    if (message === 'abort') return controller?.abort();
    controller = new AbortController();
    setMaxListeners(0, controller.signal);
    send({ outcome: await perform(message, controller.signal) });
  });
}
