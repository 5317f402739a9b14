import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, RunError } from '@decant/core';
import type { Worker as BullWorker } from 'bullmq';
import { type Closable, closable } from './closable.ts';
import { settingOf } from './limits.ts';
import type { WorkerOptions } from './options.ts';
import { ownLog } from './own-log.ts';
import { SHUT_DOWN, Stopper, WORKER_LOST } from './queue/endings.ts';
import type { JobKind } from './queue/job.ts';
import { GRACE_MS } from './queue/job-process.ts';
import { JOB_KINDS } from './queue/kinds.ts';
import { LocalQueue } from './queue/local-queue.ts';
import { connectRedis } from './queue/redis.ts';
import { announce, type RedisJob, runRedisJob } from './queue/redis-job.ts';
import { type JobData, type JobReturn, PREFIX } from './queue/redis-layout.ts';
import { makeScratch } from './queue/scratch.ts';
import { specFolderOf } from './spec-folder.ts';

/** How many workers may die under a repeatable job before it is given up. */
const MOST_STALLS = 3;
const RETRY_MS = 1000;

/** A running worker. */
export type Worker = Closable;

/** Runs the jobs that servers and commands send to a Redis, until it is closed. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const concurrency = settingOf(options, 'concurrency');
  const drainMs = settingOf(options, 'drainSeconds') * 1000;
  const leaseMs = settingOf(options, 'leaseSeconds') * 1000;
  const log = ownLog(options);
  const local = new LocalQueue({ concurrency, allow: options.allow, folder: await specFolderOf(options) });
  const kinds = await Promise.all(Object.values(JOB_KINDS).map((load) => load()));
  const { Worker: Taker, WaitingError } = await import('bullmq');
  const redis = await connectRedis(options.redis, log);
  const scratch = await makeScratch().catch((error) => {
    redis.disconnect();
    throw error;
  });
  const workplace = { redis, local, leaseMs, scratch: scratch.path };
  const running = new Map<Stopper, RedisJob>();

  async function take(kind: JobKind, job: RedisJob): Promise<JobReturn> {
    const stopper = new Stopper();
    running.set(stopper, job);
    log('info', `Started the ${kind.name} job ${job.id}.`);
    const returned = await runRedisJob(job, kind, stopper, workplace).finally(() => running.delete(stopper));
    log('info', `Ended the ${kind.name} job ${job.id}: ${returned.outcome.state}.`);
    if (returned.outcome.state !== 'interrupted' || !stopper.ending || !kind.isRepeatable) return returned;
    await job.moveToWait(job.token);
    throw new WaitingError();
  }

  const settings = {
    ...{ connection: redis, prefix: PREFIX, concurrency, maxStalledCount: MOST_STALLS, runRetryDelay: RETRY_MS },
    ...{ lockDuration: leaseMs, lockRenewTime: leaseMs / 5, stalledInterval: leaseMs / 2 },
  };
  const takers = kinds.map(
    (kind): BullWorker<JobData, JobReturn> =>
      new Taker<JobData, JobReturn>(kind.name, (job) => take(kind, job), settings)
        .on('completed', (job) => announce(redis, job.id))
        .on('failed', (job) => announce(redis, job?.id))
        .on('lockRenewalFailed', (ids) => {
          for (const [stopper, job] of running) if (ids.includes(String(job.id))) stopper.stop(WORKER_LOST);
        })
        .on('error', (error) => redis.status === 'ready' && log('warn', messageOf(error))),
  );

  const worker = closable(async () => {
    // Unlike a close, a pause can be given up on, which it must be if Redis is down.
    const drained = Promise.allSettled(takers.map((taker) => taker.pause()));
    const drain = (ms: number): Promise<unknown> => Promise.race([drained, sleep(ms, undefined, { ref: false })]);
    if (redis.status === 'ready' || running.size > 0) await drain(drainMs);
    for (const stopper of running.keys()) stopper.stop(SHUT_DOWN);
    if (redis.status === 'ready') await drain(2 * GRACE_MS);
    await local.close();
    await Promise.allSettled(takers.map((taker) => taker.close(true)));
    redis.disconnect();
    // A pause that ends only now connects again.
    void drained.then(() => Promise.allSettled(takers.map((taker) => taker.disconnect())));
    await scratch.remove();
  });
  await Promise.all(takers.map((taker) => taker.waitUntilReady())).catch(async (cause) => {
    await worker.close();
    throw new RunError('CONNECTION_FAILED', `Redis can't be used: ${messageOf(cause)}`, { cause });
  });
  return worker;
}
