// What a pipeline's first shell step reads.

import { resolve } from 'node:path';
import { realPathOf } from '@decant/io';
import { isScript } from '../executor/command.ts';
import { localPathOf } from '../local-path.ts';
import { initialFiles, isWithin } from '../sequence/files.ts';
import type { Inputs } from '../sequence/task.ts';
import { pathsNamedBy } from './local-files.ts';
import { readsInput } from './shell-task.ts';
import { isShellStep } from './steps.ts';

export interface InputSetting {
  /** A file, a glob or a folder, if one was named. */
  readonly input: string | undefined;
  /** The folder that stands for it otherwise. */
  readonly home: string;
  readonly script: string | undefined;
  readonly scriptFolder: string;
  readonly workingFolder: string;
  /** All the pipeline's steps, of any kind. */
  readonly steps: readonly unknown[];
  /** The locations of its targets and its log. */
  readonly written: readonly (string | undefined)[];
}

/** What commands use beside their input, or write beside the script. The first may name its input so. */
function sideFilesOf({ steps, scriptFolder }: InputSetting): string[] {
  return steps.flatMap((step, index) => {
    if (!isShellStep(step) || step.shell === 'split') return [];
    const used = (step.uses ?? []).map((path) => resolve(scriptFolder, path));
    return index === 0 ? used : [...used, ...pathsNamedBy(step, scriptFolder)];
  });
}

/** What the pipeline writes is left out, or each run would read the last one's. */
export async function shellInput(setting: InputSetting): Promise<Inputs> {
  const {
    input,
    home,
    steps: [first],
  } = setting;
  if (input === undefined && !(isShellStep(first) && readsInput(first))) return { folder: home, files: [] };
  const { folder, files } = await initialFiles(input ?? home, setting);
  if (input !== undefined && files[0] === resolve(input)) return { folder, files };
  const written = setting.written.flatMap((to) => localPathOf(to) ?? []);
  const paths = await Promise.all([...written, ...(input === undefined ? sideFilesOf(setting) : [])].map(realPathOf));
  const own = paths.filter((path) => !isWithin(path, folder));
  const isInput = (file: string): boolean =>
    !own.some((path) => isWithin(path, file)) && (input !== undefined || !isScript(file));
  return { folder, files: files.filter(isInput) };
}
