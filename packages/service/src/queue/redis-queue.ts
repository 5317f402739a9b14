import { EventEmitter, setMaxListeners } from 'node:events';
import { stat } from 'node:fs/promises';
import { unlessAborted } from '@decant/core';
import type { Queue as BullQueue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { OwnLog } from '../own-log.ts';
import { cancelled, interrupted, JOB_LOST, queueClosed, WORKER_LOST } from './endings.ts';
import type { JobKind, JobOutcome, JobRequest, JobWatcher } from './job.ts';
import { connectRedis } from './redis.ts';
import { type JobData, type JobReturn, KEPT_SECONDS, NEWS, Parcel, PREFIX } from './redis-layout.ts';
import { Slots } from './slots.ts';

type Lane = BullQueue<JobData, JobReturn>;

/** How often a job is looked at when no news of it comes. */
const POLL_MS = 2000;
/** Redis holds files in memory, so the jobs past this many bytes wait here. */
const INPUT_BYTES = 256 << 20;
/** BullMQ's stream of events would keep the last 10,000 results, and nothing reads it. */
const NO_EVENTS = { events: { maxLen: 0 } };

/** Hands jobs to BullMQ, where `decant worker` takes them. Closing it leaves them running. */
export class RedisQueue {
  readonly #redis: Redis;
  readonly #subscriber: Redis;
  readonly #Lane: typeof BullQueue;
  readonly #lanes = new Map<string, Lane>();
  readonly #news = new EventEmitter();
  readonly #room = new Slots(INPUT_BYTES);
  readonly #closing = new AbortController();

  private constructor(redis: Redis, subscriber: Redis, Lane: typeof BullQueue) {
    this.#redis = redis;
    this.#subscriber = subscriber.on('message', (_, id) => this.#news.emit(`of ${id}`));
    this.#Lane = Lane;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Takes `redis://…`, `rediss://…` or `env:NAME`. */
  static async open(location: string, log?: OwnLog): Promise<RedisQueue> {
    const { Queue: Lane } = await import('bullmq');
    const redis = await connectRedis(location, log);
    const subscriber = redis.duplicate().on('error', () => {});
    // Without the channel, polling still brings every outcome.
    subscriber.subscribe(NEWS).catch(() => {});
    return new RedisQueue(redis, subscriber, Lane);
  }

  /** Whether a worker takes jobs of a kind at present. A Redis that won't list its clients, as hosted ones may not, is taken to have one. */
  async mayHaveWorkers(kind: Pick<JobKind, 'name'>): Promise<boolean> {
    const own = String(this.#redis.options.db ?? 0);
    const workers = await this.#laneOf(kind)
      .getWorkers()
      .catch(() => undefined);
    // BullMQ lists those of the server's other databases too.
    return workers?.some(({ db = own }) => db === own) ?? true;
  }

  /** A job that fails gives an outcome too. This rejects only if the queue itself fails or is closed. */
  async run<Payload, Result>(
    kind: JobKind<Payload, Result>,
    request: JobRequest<Payload>,
    watcher: JobWatcher = {},
  ): Promise<JobOutcome<Result>> {
    return (await this.#whileOpen(this.#send(kind, request, watcher))) as JobOutcome<Result>;
  }

  /** Like `run`, for a job that was sent before and must not be sent again. Its start and its log are told afresh. */
  rejoin(kind: JobKind, request: JobRequest, watcher: JobWatcher): Promise<JobOutcome> {
    return this.#whileOpen(this.#follow(kind, request, watcher));
  }

  /** Drops what is kept of a job that has ended. Until then, a `run` with its id gives the same outcome again. */
  async forget(id: string): Promise<void> {
    const removals = [...this.#lanes.values()].map((lane) => lane.remove(id));
    await this.#whileOpen(Promise.all([...removals, new Parcel(this.#redis, id).discard()]));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const event of this.#news.eventNames()) this.#news.emit(event);
    // Lanes share the connection, and closing them would wait for a Redis that is down.
    this.#subscriber.disconnect();
    this.#redis.disconnect();
  }

  #whileOpen<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.#closing;
    return unlessAborted(work, signal).catch((error) => Promise.reject(signal.aborted ? queueClosed() : error));
  }

  #laneOf({ name }: Pick<JobKind, 'name'>): Lane {
    const lane: Lane =
      this.#lanes.get(name) ??
      new this.#Lane<JobData, JobReturn>(name, { connection: this.#redis, prefix: PREFIX, streams: NO_EVENTS }).on(
        'error',
        () => {},
      );
    this.#lanes.set(name, lane);
    return lane;
  }

  async #send(kind: JobKind, request: JobRequest, watcher: JobWatcher): Promise<JobOutcome> {
    const { id, payload, seconds, input: path } = request;
    const { signal = new AbortController().signal } = watcher;
    const free =
      path === undefined ? undefined : await this.#room.take((await stat(path)).size, signal).catch(() => {});
    try {
      // While Redis is down the job waits here, where it can be cancelled and is known not to have been sent.
      await unlessAborted(this.#redis.ping(), signal).catch((error) => signal.aborted || Promise.reject(error));
      if (signal.aborted) return cancelled();
      const input = path === undefined ? undefined : await new Parcel(this.#redis, id).send('input', path);
      const kept = { age: KEPT_SECONDS };
      const options = { jobId: id, removeOnComplete: kept, removeOnFail: kept };
      if (this.#closing.signal.aborted) throw queueClosed();
      watcher.onSend?.();
      await this.#laneOf(kind).add(kind.name, { payload, seconds, input }, options);
      return await this.#follow(kind, request, watcher);
    } finally {
      free?.();
    }
  }

  async #follow(
    kind: JobKind,
    { id, output }: JobRequest,
    { signal, onStart, onLog }: JobWatcher,
  ): Promise<JobOutcome> {
    const lane = this.#laneOf(kind);
    const parcel = new Parcel(this.#redis, id);
    let [starts, logRows, wasUnlocked] = [0, 0, false];
    for (;;) {
      if (this.#closing.signal.aborted) throw queueClosed();
      const { news, stopListening } = this.#listen(id, signal);
      try {
        const isCancelled = signal?.aborted;
        // Set before the job is read: a worker that takes it after that sees the flag, and runs nothing.
        if (isCancelled) await parcel.cancel();
        const job = await lane.getJob(id);
        if (!job) return JOB_LOST;
        if (job.attemptsStarted > starts) onStart?.();
        starts = job.attemptsStarted;
        const { logs } = starts > 0 ? await lane.getJobLogs(id, logRows) : { logs: [] };
        logRows += logs.length;
        for (const row of logs) onLog?.(JSON.parse(row));
        if (job.finishedOn) {
          if (!job.returnvalue) return interrupted(`Its worker could not finish it: ${job.failedReason}`);
          if (job.returnvalue.output && output !== undefined) await parcel.receive(job.returnvalue.output, output);
          return job.returnvalue.outcome;
        }
        if (isCancelled && starts === 0 && (await lane.remove(id))) return cancelled();
        // BullMQ notices a dead worker only through another, and there may be none.
        if (wasUnlocked && !kind.isRepeatable) return WORKER_LOST;
        if (wasUnlocked && isCancelled) return cancelled();
        const isUnlocked = starts > 0 && !(await this.#redis.exists(`${lane.toKey(id)}:lock`));
        // A job that has just finished has no lock either, which a second look shows at once.
        if (wasUnlocked || !isUnlocked) await news;
        wasUnlocked = isUnlocked;
      } finally {
        stopListening();
      }
    }
  }

  #listen(id: string, signal: AbortSignal | undefined): { news: Promise<void>; stopListening(): void } {
    let wake = (): void => {};
    const news = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const timer = setTimeout(wake, POLL_MS);
    this.#news.once(`of ${id}`, wake);
    signal?.addEventListener('abort', wake);
    const stopListening = (): void => {
      clearTimeout(timer);
      this.#news.off(`of ${id}`, wake);
      signal?.removeEventListener('abort', wake);
    };
    return { news, stopListening };
  }
}
