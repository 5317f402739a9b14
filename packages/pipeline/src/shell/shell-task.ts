import { relative, resolve } from 'node:path';
import { counted, given, inDataset, listNames, quote, type ReadOptions, RunError } from '@decant/core';
import { Layouts } from '../sequence/layouts.ts';
import type { Inputs, Task } from '../sequence/task.ts';
import { localDigests } from './local-files.ts';
import { runMulti } from './run-multi.ts';
import { Shell, type ShellOptions } from './shell.ts';
import { splitFile } from './split-file.ts';
import type { CommandStep, ShellStep, SplitStep } from './steps.ts';
import { factsUsedBy } from './tokens.ts';

function checkIsOneFile({ folder, files }: Inputs): void {
  if (files.length === 1) return;
  if (files.length === 0) {
    throw new RunError('NOT_FOUND', 'The command needs an input file, and there is none.', {
      hint: 'A step passes on the files that it writes in its current folder, and not what it prints.',
    });
  }
  const names = listNames(files.map((file) => relative(folder, file)));
  throw new RunError(
    'AMBIGUOUS_DATASET',
    `The command needs one input file, and has ${counted(files.length, 'file')}: ${names}.`,
    {
      hint: 'Use {previous_dir}, or multi.',
    },
  );
}

/** False for a command that is given no file, such as a download. */
export function readsInput(step: ShellStep): boolean {
  return step.shell !== 'single' || [...factsUsedBy(step.command)].some((fact) => fact !== 'script_dir');
}

/** The values of the environment's variables that a command names, other than those that are set for it. */
function inheritedBy(command: string): (string | undefined)[] {
  const names = [...command.matchAll(/\$\{?([A-Za-z]\w*)/g)].map(([, name]) => name);
  return names.filter((name) => !/^((OLD)?PWD|SHLVL|DECANT_.*)$/.test(name)).map((name) => process.env[name]);
}

function commandTask(step: CommandStep, options: ShellOptions): Task {
  const facts = factsUsedBy(step.command);
  const isMulti = step.shell === 'multi';
  const needsOneFile = facts.has('file_path') || facts.has('file') || facts.has('file_stem');
  return {
    name: step.name,
    reuse: step.cache === false ? 'never' : readsInput(step) ? 'always' : 'unless scheduled',
    continues: isMulti,
    async recipe(inputs, site) {
      // Refused here, a run on the wrong input leaves the last run's checkpoints as they are.
      if (needsOneFile && !isMulti) checkIsOneFile(inputs);
      return JSON.stringify([
        step.shell,
        step.command,
        options.env,
        inheritedBy(step.command),
        await localDigests(step, options.scriptFolder, site),
      ]);
    },
    async run(work) {
      await Layouts.passOn(work);
      const shell = await Shell.open(step.command, work, options);
      if (isMulti) return runMulti(step, work, shell);
      const file = work.inputs.files.length === 1 ? work.inputs.files[0] : undefined;
      return shell.run({ cwd: work.folder, file, signal: work.signal });
    },
  };
}

function splitTask(step: SplitStep): Task {
  return {
    name: step.name,
    reuse: 'always',
    recipe: async () => JSON.stringify([step.shell, step.rows, step.encoding, step.delimiter, step.header]),
    async run(work) {
      if (work.inputs.files.length === 0) throw new RunError('NOT_FOUND', 'There is no file to split.');
      const layouts = new Layouts();
      for (const file of work.inputs.files) {
        await splitFile(file, step, work, layouts).catch((error) => {
          throw inDataset(error, file);
        });
      }
      await layouts.save(work.records);
    },
  };
}

/** `read` is how the pipeline's source was to be read, if this step is its first. */
export function shellTask(step: ShellStep, options: ShellOptions, read: ReadOptions = {}): Task {
  const { encoding, delimiter, header, ...rest } = read;
  const [unheeded] = Object.keys(given(step.shell === 'split' ? rest : read));
  if (unheeded !== undefined) {
    const reason = `The step ${quote(step.name)} takes the source's files as they are, so ${unheeded} would have no effect.`;
    throw new RunError('INVALID_OPTION', reason, {
      hint: 'Put concatenate() before it, which writes the rows to a file.',
    });
  }
  if (step.shell === 'split') return splitTask({ ...step, ...given({ encoding, delimiter, header }) });
  return commandTask(step, { ...options, scriptFolder: resolve(options.scriptFolder) });
}
