// A worker's part in one job.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Job } from 'bullmq';
import type { Redis } from 'ioredis';
import { cancelled, type Stopper, WORKER_LOST } from './endings.ts';
import type { JobKind } from './job.ts';
import type { LocalQueue } from './local-queue.ts';
import { type JobData, type JobReturn, NEWS, Parcel } from './redis-layout.ts';

const CANCEL_POLL_MS = 250;

export type RedisJob = Job<JobData, JobReturn>;

export interface Workplace {
  readonly redis: Redis;
  readonly local: LocalQueue;
  readonly leaseMs: number;
  /** A folder for the files that jobs are sent and send back. */
  readonly scratch: string;
}

export function announce(redis: Redis, id: string | undefined): void {
  redis.publish(NEWS, String(id)).catch(() => {});
}

/** Stops a job that is cancelled, or that is out of touch for so long that it may soon be given up for dead. */
function keepWatch(parcel: Parcel, stopper: Stopper, leaseMs: number): () => void {
  let unanswered = 0;
  const timer = setInterval(() => {
    if (++unanswered * CANCEL_POLL_MS > leaseMs / 2) stopper.stop(WORKER_LOST);
    if (unanswered > 1) return;
    parcel
      .isCancelled()
      .then((isCancelled) => isCancelled && stopper.stop(cancelled()))
      .catch(() => {})
      .finally(() => {
        unanswered = 0;
      });
  }, CANCEL_POLL_MS).unref();
  return () => clearInterval(timer);
}

export async function runRedisJob(
  job: RedisJob,
  kind: JobKind,
  stopper: Stopper,
  workplace: Workplace,
): Promise<JobReturn> {
  const { redis, local, leaseMs, scratch } = workplace;
  const id = String(job.id);
  const parcel = new Parcel(redis, id);
  if (job.attemptsStarted > 1 && !kind.isRepeatable) return { outcome: WORKER_LOST };
  if (await parcel.isCancelled()) return { outcome: cancelled() };
  announce(redis, id);
  const folder = await mkdtemp(join(scratch, 'job-'));
  const [input, output] = [join(folder, 'input'), join(folder, 'output')];
  const endWatch = keepWatch(parcel, stopper, leaseMs);
  try {
    const { payload, seconds, input: sent } = job.data;
    if (sent) await parcel.receive(sent, input);
    let logged: Promise<unknown> | undefined;
    const outcome = await local.runUntil(
      stopper,
      kind,
      { id, payload, seconds, input: sent && input, output },
      {
        lease: {
          milliseconds: leaseMs,
          renew: () => job.extendLock(String(job.token), leaseMs).then(Boolean, () => false),
        },
        onLog: (entries) => {
          logged = job.log(JSON.stringify(entries)).then(
            () => announce(redis, id),
            () => {},
          );
        },
      },
    );
    await logged;
    // Under a name of its own, in case the job was delivered twice.
    return {
      outcome,
      output: outcome.state === 'succeeded' && existsSync(output) ? await parcel.send(randomUUID(), output) : undefined,
    };
  } finally {
    endWatch();
    await rm(folder, { recursive: true, force: true });
  }
}
