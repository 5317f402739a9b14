// The ways in which a job ends without its handler's say.
import { counted, RunError } from '@decant/core';
import type { JobOutcome } from './job.ts';
import { toJobError } from './job-error.ts';

export type Ending = Exclude<JobOutcome<never>, { state: 'succeeded' }>;

export function cancelled(reason = 'It was cancelled.'): Ending {
  return { state: 'cancelled', error: toJobError(new RunError('ABORTED', reason)) };
}

export function interrupted(reason: string): Ending {
  return { state: 'interrupted', error: toJobError(new RunError('ABORTED', reason)) };
}

export function failed(error: unknown): Ending {
  return { state: 'failed', error: toJobError(error) };
}

export function outOfTime(seconds: number): Ending {
  return failed(new RunError('ABORTED', `It was stopped at its time limit of ${counted(seconds, 'second')}.`));
}

export const WORKER_LOST = interrupted('Its worker died or lost touch with Redis.');
export const SHUT_DOWN = interrupted('It was stopped by a shutdown.');
export const JOB_LOST = interrupted('Redis no longer has the job.');

/** An `AbortSignal` that says how the job ends when it fires. The first reason stands. */
export class Stopper {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  get ending(): Ending | undefined {
    return this.signal.reason;
  }

  stop(ending: Ending): void {
    this.#controller.abort(ending);
  }

  /** Stops when another signal fires. Gives the function that calls this off. */
  follow(signal: AbortSignal | undefined, ending: Ending): () => void {
    const stop = (): void => this.stop(ending);
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    return () => signal?.removeEventListener('abort', stop);
  }
}

export function queueClosed(): RunError {
  return new RunError('INVALID_STATE', 'The queue is closed.');
}
