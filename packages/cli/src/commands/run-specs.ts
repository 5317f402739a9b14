import { given, RunError } from '@decant/core';
import type { FoundPipeline, Mistake } from '@decant/pipeline';
import type { Session } from '../session.ts';
import type { RunFlags } from './run.ts';

function listing(pipelines: readonly FoundPipeline[], describe: (mistake: Mistake) => string): string {
  if (pipelines.length === 0) return 'There is no pipeline-spec.yaml in this folder or below it.';
  const lines = pipelines.flatMap(({ id, mistakes }) => [
    `- ${id}${mistakes.length > 0 ? ' (invalid)' : ''}`,
    ...mistakes.map((mistake) => `    ${describe(mistake)}`),
  ]);
  return ['Available Pipelines:', ...lines].join('\n');
}

function refuseUnused(source: string | undefined, flags: object): void {
  const [flag] = Object.keys(given(flags));
  if (source === undefined && flag === undefined) return;
  const what = flag === undefined ? 'A source' : `--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  throw new RunError('INVALID_OPTION', `${what} is for a pipeline in a .ts or .js file.`, {
    hint: 'A spec has its settings in it, and takes --var. Several ids are joined by commas.',
  });
}

/** Lists the pipelines of the spec files below the current folder, or runs those with these ids. */
export async function runSpecs(
  ids: string | undefined,
  source: string | undefined,
  flags: RunFlags,
  session: Session,
): Promise<void> {
  const { var: variables, mermaid, force, scheduled, onError, logFile, printData, printSql, ...rest } = flags;
  refuseUnused(source, rest);
  const { describeMistake, findPipelines, pipelineToMermaid, runPipelines } = await import('@decant/pipeline');
  if (ids === undefined) {
    const pipelines = await findPipelines('.', { variables });
    return session.report(pipelines, () => listing(pipelines, describeMistake));
  }
  if (mermaid) return session.print(await pipelineToMermaid(ids, { variables }));
  const results = await runPipelines(ids === 'all' ? ids : ids.split(','), {
    ...{ variables, force, scheduled, onError, logFile, printData, printSql },
    logLevel: session.flags.logLevel ?? (session.flags.json ? 'silent' : 'info'),
    signal: session.control.signal,
  });
  await session.report(results, () => '');
}
