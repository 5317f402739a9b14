import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { mapTexts, runPipelines } from '@decant/pipeline';
import { z } from 'zod';
import type { JobKind } from '../queue/job.ts';
import { concealer } from '../secrets.ts';
import type { Run } from './shapes.ts';

export interface PipelineJob {
  readonly pipeline: string;
  /** Of the spec file, as the server saw it. */
  readonly digest: string;
}

export type PipelineFigures = Pick<Run, 'steps' | 'notices'>;

/** That a file can't be read is told as a mistake of its pipelines. */
export async function digestOfSpec(folder: string, pipeline: string): Promise<string> {
  const bytes = await readFile(join(folder, posix.dirname(pipeline), 'pipeline-spec.yaml')).catch(() => '');
  return createHash('sha256').update(bytes).digest('hex');
}

export const pipelineJob: JobKind<PipelineJob, PipelineFigures> = {
  name: 'pipeline',
  payload: z.strictObject({ pipeline: z.string().regex(/^\.\/(?!(.*\/)?\.\.\/).*[^%]$/), digest: z.string() }),
  isRepeatable: false,
  runsUserCode: true,
  async run({ pipeline, digest }, { folder, signal, log, renewLease, notePartial }) {
    if (digest !== (await digestOfSpec(folder, pipeline)))
      log('warn', 'The spec file here is not the one that the server saw when it queued this run.');
    // As `decant run` would be started, for the paths in users' code.
    process.chdir(folder);
    const [{ steps, notices }] = await runPipelines([pipeline], {
      signal,
      dependencies: false,
      scheduled: true,
      logLevel: 'silent',
      onPrepared: renewLease,
      onFailed: (steps) => notePartial({ steps, notices: [] }),
      onLog: ({ level, message, step }) => log(level, message, step),
    });
    return { steps, notices: mapTexts(notices, concealer()) as Run['notices'] };
  },
};
