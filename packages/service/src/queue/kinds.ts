import type { JobKind } from './job.ts';

/** Every kind that a job's process can run, by its name. Each loads when its first job comes. */
export const JOB_KINDS: Readonly<Record<string, () => Promise<JobKind>>> = {
  pipeline: async () => (await import('../runs/pipeline-job.ts')).pipelineJob,
};
