// Runs a pipeline that has phases or commands: each in turn, with a checkpoint after it.

import { writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import {
  listNames,
  type Notice,
  parseLocation,
  quote,
  RunError,
  SourceStream,
  source as sourceAt,
  TargetStream,
} from '@decant/core';
import { realPathOf } from '@decant/io';
import { labelOfStream } from '../graph/label.ts';
import type { StepStats } from '../graph/meter.ts';
import type { Operator } from '../graph/operator.ts';
import type { StepScope } from '../graph/scope.ts';
import type { Table } from '../graph/table.ts';
import { tableOf } from '../graph/table-of-source.ts';
import { localPathOf } from '../local-path.ts';
import { runSequence } from '../sequence/run-sequence.ts';
import type { Inputs, Task } from '../sequence/task.ts';
import { shellInput } from '../shell/input.ts';
import { sourceOfShellFiles } from '../shell/read-back.ts';
import { shellTask } from '../shell/shell-task.ts';
import { isShellStep, type ShellStep } from '../shell/steps.ts';
import { EVENTS_FILE } from './event-file.ts';
import { OutputsFolder } from './outputs-folder.ts';
import { Phase } from './phase.ts';
import { PhaseCode } from './phase-code.ts';
import { type PhaseRun, PhaseTask } from './phase-task.ts';
import { type SaveFormat, savedTable } from './saved-table.ts';
import { copiedTable, filesOf, SourceCopy } from './source-copy.ts';

export type SequenceItem = Phase | ShellStep;

export interface SequenceSetting {
  readonly name: string;
  readonly folder: string;
  readonly format: SaveFormat;
  readonly source: SourceStream | undefined;
  readonly script: string | undefined;
  readonly logFile?: string;
  readonly resume?: boolean;
  readonly scheduled?: boolean;
  readonly force?: boolean;
}

export interface CheckpointResult {
  readonly name: string;
  /** What it wrote, by absolute paths. */
  readonly files: readonly string[];
  /** An earlier run's output stood in for it. */
  readonly isReused: boolean;
  readonly seconds: number;
}

export interface SequenceResult {
  readonly checkpoints: readonly CheckpointResult[];
  readonly steps: readonly StepStats[];
  readonly notices: readonly Notice[];
}

function reading(name: string, open: (scope: StepScope) => Promise<Table>): Operator {
  return { name, open: (_, scope) => open(scope) };
}

/** What a command left, with the types that the last phase before it gave. */
function readingFiles(command: Task, inputs: Inputs, earlier: readonly Task[]): Operator {
  return reading(`${command.name} files`, async (scope) => {
    const saved = earlier.findLast((task) => task instanceof PhaseTask)?.saved;
    const fields = saved && (await savedTable(saved)).fields;
    const given = new Map(fields && [['', new Map(fields.map(({ name, type }) => [name, type]))]]);
    return tableOf(scope.source(await sourceOfShellFiles({ ...inputs, given })), scope);
  });
}

/** Among commands, a rerun skips what is finished, as it does for them, unless the steps reach beyond the folder. */
function reuseOf({ isImplicit, layout }: Phase, items: readonly SequenceItem[], isFed: boolean): Task['reuse'] {
  const writes = layout.nodes.some(({ operator }) => operator?.hasEffects ?? !operator);
  if (!isImplicit || writes || items.some((item) => item instanceof Phase && !item.isImplicit)) return 'on resume';
  return !isFed || layout.nodes.some(({ operator }) => operator?.sources?.length) ? 'unless scheduled' : 'always';
}

function checkExtraSources(phases: readonly Phase[], given: Iterable<string>): void {
  const known = new Set(given);
  for (const { name, options } of phases) {
    const missing = options.sources?.filter((source) => !known.has(source)) ?? [];
    if (missing.length > 0) {
      throw new RunError('INVALID_OPTION', `The phase ${quote(name)} needs the extra source ${listNames(missing)}.`, {
        hint: `Give it with --source ${missing[0]}=LOCATION, or the sources option.`,
      });
    }
    for (const output of options.outputs ?? []) known.add(output);
  }
}

function checkAreDistinct(files: readonly string[]): void {
  const folded = files.map((name) => name.toLowerCase());
  const repeated = files.find((_, index) => folded.indexOf(folded[index]) !== index);
  if (repeated === undefined) return;
  throw new RunError('INVALID_OPTION', `Two of the pipeline's files would be named ${quote(repeated)}.`, {
    hint: 'Give each phase and each extra output a name of its own.',
  });
}

export async function runInSequence(
  items: readonly SequenceItem[],
  setting: SequenceSetting,
  options: PhaseRun['options'],
): Promise<SequenceResult> {
  const { source, script, format } = setting;
  const { shared, log, signal = new AbortController().signal } = options;
  const phases = items.filter((item) => item instanceof Phase);
  checkExtraSources(phases, shared.locations.keys());
  if (items[0] instanceof Phase && !source) checkFeedsItself(items[0]);
  const folder = new OutputsFolder(await realPathOf(resolve(setting.folder)));
  const copy = source && items[0] instanceof Phase ? await SourceCopy.of(source, format, signal) : undefined;
  const code = await PhaseCode.of(phases);
  const datasetName = async (): Promise<string | undefined> => (copy ? (await source?.names())?.name : undefined);
  const run: PhaseRun = { options: { ...options, datasetName }, format, folder, code };

  const scriptFolder = script === undefined ? '.' : dirname(script);
  const tasks: Task[] = [];
  for (const [index, item] of items.entries()) {
    const before = tasks.at(-1);
    const input = (inputs: Inputs): Operator | undefined => {
      if (before instanceof PhaseTask)
        return reading(before.files[0], (scope) => savedTable(before.saved, scope.signal));
      if (before) return readingFiles(before, inputs, tasks.slice(0, index));
      return source && reading(labelOfStream(source, 'source'), (scope) => copiedTable(folder.path, scope));
    };
    if (item instanceof Phase) {
      const endsInTargets =
        item.isImplicit &&
        index === items.length - 1 &&
        item.layout.ends.every(({ step }) => step instanceof TargetStream);
      tasks.push(
        new PhaseTask(
          item,
          {
            input,
            feedsCommand: isShellStep(items[index + 1]),
            hasOutput: !endsInTargets,
            reuse: reuseOf(item, items, Boolean(before ?? source)),
          },
          run,
        ),
      );
    } else tasks.push(shellTask(item, { scriptFolder }, before ? {} : source?.settings));
  }

  const phaseTasks = tasks.filter((task) => task instanceof PhaseTask);
  const files = [
    ...(copy?.files ?? []),
    ...phaseTasks.flatMap((task) => task.files),
    ...(phases.length > 0 ? [EVENTS_FILE] : []),
  ];
  checkAreDistinct(files);
  const streams = [source ?? [], ...shared.locations.values()]
    .flat()
    .map((each) => (each instanceof SourceStream ? each : sourceAt(each)));
  const checkpoints = await runSequence(tasks, {
    ...setting,
    signal,
    log,
    keepPrevious: true,
    async onLocked() {
      await folder.begin(files, (await Promise.all(streams.map(filesOf))).flat());
      if (phases.length > 0)
        await writeFile(join(folder.path, EVENTS_FILE), `${setting.name}, ${new Date().toISOString()}\n`);
    },
    async inputs() {
      await copy?.write(folder.path, signal);
      for (const { message } of copy?.notices ?? []) log.write('info', `note: ${message}`);
      if (items[0] instanceof Phase)
        return { folder: folder.path, files: copy?.files.map((name) => join(folder.path, name)) ?? [] };
      const steps = phases.flatMap(({ layout }) => layout.nodes.map(({ step }) => step));
      const written = [
        ...steps.map((step) => (step instanceof TargetStream ? step.endpoint.location : undefined)),
        setting.logFile,
      ];
      const input = source && filesLocation(source);
      return shellInput({
        input,
        home: resolve(),
        script,
        scriptFolder,
        workingFolder: folder.path,
        steps: items,
        written,
      });
    },
  });
  const ran = phaseTasks.filter((task) => !checkpoints[tasks.indexOf(task)].isReused);
  return {
    checkpoints: checkpoints.map(({ name, files, isReused, seconds }) => ({ name, files, isReused, seconds })),
    steps: ran.flatMap(({ record }) => record?.steps ?? []),
    notices: [...(copy?.notices ?? []), ...phaseTasks.flatMap(({ record }) => record?.notices ?? [])],
  };
}

function checkFeedsItself({ isImplicit, layout }: Phase): void {
  if (isImplicit) layout.checkFeeding(false);
  else
    throw new RunError('INVALID_OPTION', 'The pipeline needs a source.', {
      hint: 'Name one to run it on, or begin it with source(…).',
    });
}

function filesLocation({ endpoint: { location = '-' } }: SourceStream): string {
  const path = localPathOf(location);
  if (path !== undefined && parseLocation(location).dataset === undefined) return path;
  throw new RunError('INVALID_OPTION', 'A command can begin a pipeline only with local files as its source.', {
    hint: 'Put a step such as concatenate() before it, which writes the rows to a file.',
  });
}
