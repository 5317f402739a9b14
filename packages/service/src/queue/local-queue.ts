import { setMaxListeners } from 'node:events';
import { join, resolve } from 'node:path';
import { mapTexts } from '@decant/pipeline';
import { settingOf } from '../limits.ts';
import type { WorkerOptions, WorkOptions } from '../options.ts';
import { concealer } from '../secrets.ts';
import { cancelled, outOfTime, queueClosed, SHUT_DOWN, Stopper, WORKER_LOST } from './endings.ts';
import type { JobError, JobKind, JobOutcome, JobRequest, JobWatcher, Lease } from './job.ts';
import { JobLog } from './job-log.ts';
import { JobProcess } from './job-process.ts';
import { Lanes } from './lanes.ts';
import { makeScratch } from './scratch.ts';

/** An idle process gives its memory back after this long. */
const IDLE_MS = 30_000;

/** Runs jobs in child processes. */
export class LocalQueue {
  readonly #folder: string;
  readonly #allow: readonly string[];
  readonly #conceal = concealer();
  readonly #lanes: Lanes;
  readonly #idle = new Map<JobProcess, NodeJS.Timeout>();
  readonly #running = new Map<Stopper, Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(options: WorkOptions & Pick<WorkerOptions, 'allow'> = {}) {
    this.#folder = resolve(options.folder ?? '.');
    this.#allow = options.allow ?? [];
    this.#lanes = new Lanes(settingOf(options, 'concurrency'));
    setMaxListeners(0, this.#closing.signal);
  }

  /** A job that fails gives an outcome too. This rejects only if the queue is closed. */
  async run<Payload, Result>(
    kind: JobKind<Payload, Result>,
    request: JobRequest<Payload>,
    watcher: JobWatcher = {},
  ): Promise<JobOutcome<Result>> {
    const stopper = new Stopper();
    const unfollow = stopper.follow(watcher.signal, cancelled());
    try {
      return (await this.runUntil(stopper, kind, request, watcher)) as JobOutcome<Result>;
    } finally {
      unfollow();
    }
  }

  /** Like `run`, for a caller that has more reasons to stop a job than a cancel. */
  async runUntil(stopper: Stopper, kind: JobKind, request: JobRequest, watcher: JobWatcher): Promise<JobOutcome> {
    const unfollow = stopper.follow(this.#closing.signal, SHUT_DOWN);
    const free = await this.#lanes.enter(kind, request.payload, stopper.signal).catch(() => {});
    unfollow();
    try {
      if (this.#closing.signal.aborted && stopper.ending === SHUT_DOWN) throw queueClosed();
      if (stopper.ending) return stopper.ending;
      const running = this.#perform(stopper, kind, request, watcher);
      this.#running.set(stopper, running);
      return await running;
    } finally {
      this.#running.delete(stopper);
      free?.();
    }
  }

  /** Jobs that wait are refused. Those that run are interrupted after so many seconds. */
  async close(drainSeconds = 0): Promise<void> {
    this.#closing.abort();
    const timer = setTimeout(() => {
      for (const stopper of this.#running.keys()) stopper.stop(SHUT_DOWN);
    }, drainSeconds * 1000);
    await Promise.allSettled(this.#running.values());
    clearTimeout(timer);
    await Promise.all([...this.#idle.keys()].map((child) => this.#wake(child).kill()));
  }

  async #perform(stopper: Stopper, kind: JobKind, request: JobRequest, watcher: JobWatcher): Promise<JobOutcome> {
    watcher.onStart?.();
    const log = new JobLog(this.#conceal, (entries) => watcher.onLog?.(entries));
    const timer = setTimeout(() => stopper.stop(outOfTime(request.seconds)), request.seconds * 1000);
    try {
      let outcome = await this.#attempt(stopper, kind, request, log, watcher.lease);
      // The crash may be the fault of what an earlier job left in the process.
      if (outcome.state === 'interrupted' && kind.isRepeatable && !stopper.ending)
        outcome = await this.#attempt(stopper, kind, request, log, watcher.lease);
      if (outcome.state === 'succeeded') return outcome;
      // Which targets were written matters more than why it stopped.
      const ending = outcome.error.code === 'PARTIAL_COMMIT' ? outcome : (stopper.ending ?? outcome);
      const error = { ...(mapTexts(ending.error, this.#conceal) as JobError), code: ending.error.code };
      return { state: ending.state, error, partial: outcome.partial };
    } finally {
      clearTimeout(timer);
      log.close();
    }
  }

  async #attempt(
    stopper: Stopper,
    kind: JobKind,
    request: JobRequest,
    log: JobLog,
    lease?: Lease,
  ): Promise<JobOutcome> {
    const { signal } = stopper;
    const warm = kind.runsUserCode ? undefined : [...this.#idle.keys()].findLast(({ isAlive }) => isAlive);
    const child = warm ? this.#wake(warm) : new JobProcess(await makeScratch());
    const { id, payload, input, output = join(child.scratch.path, id) } = request;
    const assignment = { kind: kind.name, id, payload, input, output, folder: this.#folder, allow: this.#allow };
    const renewLease = async (): Promise<boolean> => {
      if (!(await lease?.renew())) stopper.stop(WORKER_LOST);
      return !signal.aborted;
    };
    const outcome = await child.run(
      { ...assignment, leaseMs: lease?.milliseconds },
      { signal, onEntry: log.add, renewLease },
    );
    if (kind.runsUserCode || signal.aborted || !child.isAlive) await child.kill();
    else
      this.#idle.set(
        child,
        setTimeout(() => this.#wake(child).kill(), IDLE_MS),
      );
    return outcome;
  }

  #wake(child: JobProcess): JobProcess {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
    return child;
  }
}
