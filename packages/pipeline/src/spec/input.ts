import { dirname, join } from 'node:path';
import type { Inputs } from '../sequence/task.ts';
import { shellInput } from '../shell/input.ts';
import { isShellStep } from '../shell/steps.ts';
import type { SpecPipeline } from './read-spec.ts';
import { OUTPUT } from './segments.ts';

/** What a first shell step reads: the pipeline's `input`, or else the spec's folder. */
export function inputOf(pipeline: SpecPipeline, logFile: string | undefined): Promise<Inputs> {
  const { file: script, input, name } = pipeline;
  const home = dirname(script);
  const steps = pipeline.steps.map(({ plan }) => plan);
  const written = [...steps.flatMap((plan) => (isShellStep(plan) ? [] : (plan.writes ?? []))), logFile];
  const workingFolder = join(home, OUTPUT, input === undefined ? '' : name);
  return shellInput({ input, home, script, scriptFolder: home, workingFolder, steps, written });
}
