import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { counted, messageOf } from '@decant/core';
import { HttpError } from '../http/route.ts';
import type { OwnLog } from '../own-log.ts';
import type { State } from '../state/state.ts';
import { cancelled, failed, interrupted, JOB_LOST } from './endings.ts';
import type { JobKind, JobOutcome, JobWatcher } from './job.ts';
import { JobTable, type StoredJob } from './job-table.ts';
import type { JobListener, Jobs, NewJob } from './jobs.ts';
import type { LocalQueue } from './local-queue.ts';
import type { RedisQueue } from './redis-queue.ts';

/** What a crash has left of jobs' outputs is named so. Anything else in their folder is someone else's. */
const JOB_ID = /^[\da-f-]{36}$/;

export interface LedgerSettings {
  readonly state: State;
  readonly local: LocalQueue;
  readonly redis: RedisQueue | undefined;
  readonly maxQueue: number;
  readonly jobSeconds: number;
  readonly log: OwnLog;
}

interface Registration {
  readonly kind: JobKind;
  readonly listener: JobListener<unknown, unknown>;
}

/** Keeps each job in the database until it has ended, and hands it to one of the two queues. */
export class Ledger implements Jobs {
  readonly #settings: LedgerSettings;
  readonly #table: JobTable;
  readonly #outputs: string;
  readonly #registrations = new Map<string, Registration>();
  readonly #underWay = new Map<string, { readonly canceller: AbortController; readonly done: Promise<void> }>();
  #phase: 'starting' | 'open' | 'stopping' = 'starting';

  constructor(settings: LedgerSettings) {
    this.#settings = settings;
    this.#table = new JobTable(settings.state);
    this.#outputs = settings.state.subfolder('job-outputs');
    for (const name of readdirSync(this.#outputs)) if (JOB_ID.test(name)) rmSync(join(this.#outputs, name));
  }

  get count(): number {
    return this.#table.count();
  }

  listen<Payload, Result>(kind: JobKind<Payload, Result>, listener: JobListener<Payload, Result>): void {
    this.#registrations.set(kind.name, { kind, listener });
  }

  /** Takes up what an earlier server left. */
  start(): void {
    this.#phase = 'open';
    for (const id of this.#table.ids()) this.#dispatch(id);
  }

  checkRoom(): void {
    const { maxQueue } = this.#settings;
    if (this.#phase === 'stopping') throw new HttpError(503, 'INVALID_STATE', 'The server is stopping.');
    if (this.count < maxQueue) return;
    throw new HttpError(503, 'INVALID_STATE', `The queue is full, with ${counted(maxQueue, 'job')}.`, {
      hint: 'Try again later.',
    });
  }

  add<Payload>(kind: JobKind<Payload>, job: NewJob<Payload>): void {
    if (!job.isSequel) this.checkRoom();
    this.#table.add(kind.name, job);
    // By then the caller's transaction has been committed or rolled back.
    queueMicrotask(() => this.#dispatch(job.id));
  }

  cancel(id: string): boolean {
    const isKnown = this.#table.markCancelled(id);
    this.#underWay.get(id)?.canceller.abort();
    return isKnown;
  }

  /** Jobs that wait stay for the next server, and so do those on workers. */
  async stop(drainSeconds: number): Promise<void> {
    this.#phase = 'stopping';
    await this.#settings.local.close(drainSeconds);
    await this.#settings.redis?.close();
    await Promise.all([...this.#underWay.values()].map(({ done }) => done));
  }

  #dispatch(id: string): void {
    const job = this.#phase === 'open' && !this.#underWay.has(id) ? this.#table.get(id) : undefined;
    const registration = job && this.#registrations.get(job.kind);
    if (!job || !registration) return;
    const canceller = new AbortController();
    if (job.isCancelled) canceller.abort();
    const done = this.#carry(job, registration, canceller.signal)
      .catch((error) => this.#settings.log('error', `Could not record the job ${id}: ${messageOf(error)}`))
      .finally(() => this.#underWay.delete(id));
    this.#underWay.set(id, { canceller, done });
  }

  async #carry(job: StoredJob, registration: Registration, signal: AbortSignal): Promise<void> {
    const { state, redis } = this.#settings;
    const { kind, listener } = registration;
    const output = join(this.#outputs, job.id);
    const outcome = await this.#run(job, registration, output, signal).catch((error) =>
      this.#phase === 'stopping' ? undefined : failed(error),
    );
    const isForNextServer = this.#phase === 'stopping' && outcome?.state === 'interrupted' && kind.isRepeatable;
    if (!outcome || isForNextServer) return;
    const end = (ending: JobOutcome): void =>
      state.atomically(() => {
        this.#table.remove(job.id);
        listener.ended(job, ending, ending.state === 'succeeded' && existsSync(output) ? output : undefined);
      });
    try {
      end(outcome);
    } catch (error) {
      end(failed(error));
    }
    rmSync(output, { force: true });
    if (!job.staysLocal) await redis?.forget(job.id).catch(() => {});
  }

  async #run(
    job: StoredJob,
    { kind, listener }: Registration,
    output: string,
    signal: AbortSignal,
  ): Promise<JobOutcome> {
    const { local, jobSeconds, log } = this.#settings;
    const redis = job.staysLocal ? undefined : this.#settings.redis;
    const request = { id: job.id, payload: job.payload, input: job.input, output, seconds: jobSeconds };
    const watcher: JobWatcher = {
      signal,
      onSend: () => this.#table.markBegun(job.id, 'redis'),
      onStart: () => {
        if (!redis) this.#table.markBegun(job.id, 'here');
        listener.started?.(job);
      },
      onLog: (entries) => {
        try {
          listener.logged?.(job, entries);
        } catch (error) {
          log('error', `Could not store the log of the job ${job.id}: ${messageOf(error)}`);
        }
      },
    };
    if (redis && job.begun === 'redis' && (!kind.isRepeatable || signal.aborted))
      return redis.rejoin(kind, request, watcher);
    if (job.begun === 'redis' && !kind.isRepeatable)
      return interrupted('It was sent to Redis, which this server does not use. A worker may still run it.');
    if (job.begun && !kind.isRepeatable) return interrupted('The server died while it was running.');
    if (signal.aborted) return cancelled();
    if (!redis) return local.run(kind, request, watcher);
    const outcome = await redis.run(kind, request, watcher);
    // Redis may have been restarted without its data.
    return outcome === JOB_LOST && kind.isRepeatable ? redis.run(kind, request, watcher) : outcome;
  }
}
