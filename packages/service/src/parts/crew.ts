import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Control, RunError, unlessAborted } from '@decant/core';
import { fromJobError } from '../queue/job-error.ts';
import { RedisQueue } from '../queue/redis-queue.ts';
import { makeScratch, type Scratch } from '../queue/scratch.ts';
import type { WorkersOptions } from './options.ts';
import { partJob } from './part-job.ts';
import type { Report, Task } from './task.ts';

/** How many jobs are sent ahead of the one whose turn it is. */
const WINDOW = 128;
const JOB_SECONDS = 86_400;
const WAIT_SECONDS = 60;
const LOOK_MS = 1000;
/** How long cancelled jobs get to end. */
const WIND_UP_MS = 8000;

export interface Answer {
  readonly report: Report;
  /** The state of a survey or an audit. */
  state(): Promise<Buffer>;
}

/** The workers of a Redis, as one command uses them. */
export class Crew {
  readonly #queue: RedisQueue;
  readonly #options: WorkersOptions & Control;
  readonly #scratch: Scratch;
  readonly #jobs = new Set<Promise<unknown>>();

  private constructor(queue: RedisQueue, options: WorkersOptions & Control, scratch: Scratch) {
    this.#queue = queue;
    this.#options = options;
    this.#scratch = scratch;
  }

  static async open(options: WorkersOptions & Control): Promise<Crew> {
    const opening = RedisQueue.open(options.redis);
    try {
      return new Crew(await unlessAborted(opening, options.signal), options, await makeScratch());
    } catch (error) {
      // An open connection would keep the process alive.
      opening.then((queue) => queue.close()).catch(() => {});
      throw error;
    }
  }

  /** Gives the answers in the order of the tasks, so the error is that of the first to fail. The rest are cancelled. */
  async *run(tasks: readonly Task[]): AsyncGenerator<Answer> {
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const deserted = this.#watch(ended.signal);
    deserted.catch(() => {});
    const sent: Promise<Answer>[] = [];
    try {
      for (const index of tasks.keys()) {
        for (const task of tasks.slice(sent.length, index + WINDOW)) sent.push(this.#send(task, ended.signal));
        yield await unlessAborted(Promise.race([sent[index], deserted]), this.#options.signal);
      }
    } finally {
      ended.abort();
    }
  }

  async close(): Promise<void> {
    await Promise.race([Promise.allSettled(this.#jobs), sleep(WIND_UP_MS, undefined, { ref: false })]);
    await this.#queue.close();
    await this.#scratch.remove();
  }

  #send(payload: Task, signal: AbortSignal): Promise<Answer> {
    const id = randomUUID();
    const output = join(this.#scratch.path, id);
    const answer = (async (): Promise<Answer> => {
      const outcome = await this.#queue.run(partJob, { id, payload, output, seconds: JOB_SECONDS }, { signal });
      await this.#queue.forget(id);
      if (outcome.state !== 'succeeded') throw fromJobError(outcome.error);
      return { report: outcome.result, state: () => readFile(output).finally(() => rm(output)) };
    })();
    this.#jobs.add(answer);
    answer.catch(() => {}).then(() => this.#jobs.delete(answer));
    return answer;
  }

  /** Rejects once no worker has been seen for too long. A Redis that doesn't answer shows none. */
  async #watch(signal: AbortSignal): Promise<never> {
    const { waitSeconds = WAIT_SECONDS, onWaiting } = this.#options;
    let since: number | undefined;
    for (;;) {
      const isStaffed = await Promise.race([
        this.#queue.mayHaveWorkers(partJob),
        sleep(5 * LOOK_MS, undefined, { signal }),
      ]);
      const fault = isStaffed === undefined ? 'Redis does not answer.' : 'No worker is connected to Redis.';
      const hint = isStaffed === undefined ? undefined : 'Start one with decant worker --redis URL.';
      if (!isStaffed && since === undefined)
        onWaiting?.(`${fault} Waiting up to ${waitSeconds} s. ${hint ?? ''}`.trimEnd());
      since = isStaffed ? undefined : (since ?? performance.now());
      if (since !== undefined && performance.now() - since >= waitSeconds * 1000) {
        throw new RunError('CONNECTION_FAILED', fault, { hint });
      }
      await sleep(LOOK_MS, undefined, { signal });
    }
  }
}
