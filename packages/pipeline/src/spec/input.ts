// What a pipeline's first shell step reads.
import { dirname, join, resolve } from 'node:path';
import { realPathOf } from '@decant/io';
import { isScript } from '../executor/command.ts';
import { isWithin } from '../sequence/files.ts';
import { type Inputs, initialFiles } from '../sequence/index.ts';
import { isShellStep } from '../shell/index.ts';
import { pathsNamedBy } from '../shell/local-files.ts';
import { readsInput } from '../shell/shell-task.ts';
import type { SpecPipeline } from './read-spec.ts';
import { OUTPUT, pathOf } from './segments.ts';

function targetsOf({ steps }: SpecPipeline): string[] {
  return steps.flatMap(({ plan }) => (isShellStep(plan) ? [] : (plan.writes ?? []))).flatMap((to) => pathOf(to) ?? []);
}

/** What commands use beside their input, or write beside the spec. The first may name its input so. */
function sideFilesOf({ steps, file }: SpecPipeline): string[] {
  return steps.flatMap(({ plan }, index) => {
    if (!isShellStep(plan) || plan.shell === 'split') return [];
    const used = (plan.uses ?? []).map((path) => resolve(dirname(file), path));
    return index === 0 ? used : [...used, ...pathsNamedBy(plan, dirname(file))];
  });
}

/** Its `input`, or else the spec's folder. What the pipeline writes is left out, or each run would read the last one's. */
export async function inputOf(pipeline: SpecPipeline, logFile: string | undefined): Promise<Inputs> {
  const { file: script, input, name, steps } = pipeline;
  const home = dirname(script);
  const [{ plan }] = steps;
  if (input === undefined && !(isShellStep(plan) && readsInput(plan))) return { folder: home, files: [] };
  const workingFolder = join(home, OUTPUT, input === undefined ? '' : name);
  const { folder, files } = await initialFiles(input ?? home, { script, workingFolder });
  if (input !== undefined && files[0] === resolve(input)) return { folder, files };
  const written = [...targetsOf(pipeline), ...(logFile === undefined ? [] : [logFile])];
  const paths = await Promise.all([...written, ...(input === undefined ? sideFilesOf(pipeline) : [])].map(realPathOf));
  const own = paths.filter((path) => !isWithin(path, folder));
  const isInput = (file: string): boolean =>
    !own.some((path) => isWithin(path, file)) && (input !== undefined || !isScript(file));
  return { folder, files: files.filter(isInput) };
}
