// The inside of a job's process.
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { quote, RunError, unlessAborted } from '@decant/core';
import { entryOf } from '../own-log.ts';
import { failed } from './endings.ts';
import type { JobContext, JobOutcome } from './job.ts';
import { JOB_KINDS } from './kinds.ts';
import type { Assignment, FromHost, ToHost } from './messages.ts';

function send(message: FromHost): void {
  process.send?.(message);
}

const answers = new EventEmitter();

/** A worker that is suspended never answers, and one that has lost the lease aborts the job. */
async function renewLease(leaseMs: number | undefined, signal: AbortSignal): Promise<void> {
  if (leaseMs === undefined) return;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), leaseMs);
  send('renew');
  await unlessAborted(once(answers, 'renewed'), AbortSignal.any([signal, late.signal])).finally(() =>
    clearTimeout(timer),
  );
}

/** The process may be killed as soon as its outcome is known, with what it has printed still waiting for the pipe. */
function flushOutput(): Promise<unknown> {
  const behind = [process.stdout, process.stderr].filter(({ writableLength }) => writableLength > 0);
  return Promise.all(behind.map((stream) => new Promise((done) => stream.write('', done))));
}

async function perform(
  { kind: name, payload, leaseMs, ...rest }: Assignment,
  signal: AbortSignal,
): Promise<JobOutcome> {
  let partial: unknown;
  try {
    const kind = await JOB_KINDS[name]();
    const checked = kind.payload.safeParse(payload);
    if (!checked.success) {
      throw new RunError('INVALID_OPTION', `That is not a job of the kind ${quote(name)}.`, {
        hint: 'Run the same release of Decant on every machine.',
      });
    }
    const context: JobContext = {
      ...rest,
      signal,
      log: (level, message, step) => send({ entry: entryOf(level, message, step) }),
      renewLease: () => renewLease(leaseMs, signal),
      notePartial(result) {
        partial = result;
      },
    };
    return { state: 'succeeded', result: await kind.run(checked.data, context) };
  } catch (error) {
    return { ...failed(error), partial };
  }
}

/** Runs the jobs that the parent process sends, one at a time. */
export function hostJobs(): void {
  let controller: AbortController | undefined;
  process.on('message', async (message: ToHost) => {
    if (message === 'abort') return controller?.abort();
    if (message === 'renewed') return answers.emit(message);
    controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const outcome = await perform(message, controller.signal);
    await flushOutput();
    send({ outcome });
  });
}
