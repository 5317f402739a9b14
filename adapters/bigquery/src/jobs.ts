import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { alreadyExists, RunError, throwIfAborted } from '@decant/core';
import { GOOGLE_RETRIES, googleStatusOf, retrying } from '@decant/io';
import type { JobMetadata } from '@google-cloud/bigquery';
import { type Api, rethrowExplained } from './api.ts';

export type Job = JobMetadata;

export interface JobReference {
  readonly projectId: string;
  readonly jobId: string;
  readonly location?: string;
}

const FIRST_POLL_MILLISECONDS = 50;
const LONGEST_POLL_MILLISECONDS = 2000;

/** The id is chosen here, so that a job can't be started twice. It runs where the dataset is. */
export async function newJobReference(api: Api, signal?: AbortSignal): Promise<JobReference> {
  const { location } = await api.call<{ location?: string }>(api.datasetUrl, { signal });
  return { projectId: api.billingProject, jobId: `decant_${randomUUID()}`, location };
}

export function jobAt(api: Api, { jobId, location }: JobReference, signal?: AbortSignal): Promise<Job> {
  return api.call<Job>(`${api.billingUrl}/jobs/${jobId}`, { params: { location }, signal });
}

/** Waits until a job has ended, well or badly. */
export async function ended(api: Api, reference: JobReference, signal?: AbortSignal): Promise<Job> {
  for (let pause = FIRST_POLL_MILLISECONDS; ; pause = Math.min(pause * 2, LONGEST_POLL_MILLISECONDS)) {
    const job = await jobAt(api, reference, signal);
    if (job.status?.state === 'DONE') return job;
    await setTimeout(pause, undefined, { signal }).catch(() => throwIfAborted(signal));
  }
}

export function checkSucceeded({ status }: Job): void {
  if (!status?.errorResult) return;
  if (status.errorResult.reason === 'duplicate') throw alreadyExists();
  const messages = new Set([status.errorResult, ...(status.errors ?? [])].map(({ message }) => message));
  throw new RunError('STORE_FAILED', `The BigQuery job failed: ${[...messages].slice(0, 3).join(' ')}`);
}

/** Runs a job to its end. If the wait is given up, the job is cancelled, for it costs money. */
export async function runJob(api: Api, data: Job & { jobReference: JobReference }, signal?: AbortSignal): Promise<Job> {
  const { jobId, location } = data.jobReference;
  const start = (): Promise<unknown> =>
    api.attempt(`${api.billingUrl}/jobs`, { method: 'POST', data, signal }).catch((error) => {
      // An attempt whose answer was lost has started it.
      if (googleStatusOf(error) !== 409) throw error;
    });
  const job = await retrying(GOOGLE_RETRIES, start, signal)
    .then(() => ended(api, data.jobReference, signal))
    .catch(async (error) => {
      await api
        .attempt(`${api.billingUrl}/jobs/${jobId}/cancel`, { method: 'POST', params: { location } })
        .catch(() => {});
      return rethrowExplained(error);
    });
  checkSucceeded(job);
  return job;
}
