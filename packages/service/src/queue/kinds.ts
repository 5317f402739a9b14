import type { JobKind } from './job.ts';

/** Every kind that a job's process can run, by its name. Each loads when its first job comes. */
export const JOB_KINDS: Readonly<Record<string, () => Promise<JobKind>>> = {
  part: async () => (await import('../parts/part-job.ts')).partJob,
  pipeline: async () => (await import('../runs/pipeline-job.ts')).pipelineJob,
  fetch: async () => (await import('../resources/jobs/fetch-job.ts')).fetchJob,
  extract: async () => (await import('../resources/jobs/extract-job.ts')).extractJob,
  convert: async () => (await import('../resources/jobs/convert-job.ts')).convertJob,
};
