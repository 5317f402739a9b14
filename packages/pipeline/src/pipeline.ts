import { basename, extname } from 'node:path';
import { checkChoice, given, type ReadOptions, RunError, type SourceLike, SourceStream, source } from '@decant/core';
import { ERROR_POLICIES, type ErrorPolicy, type RowEvent } from './graph/faults.ts';
import { labelOfStream } from './graph/label.ts';
import { type GraphStep, Layout } from './graph/layout.ts';
import { Flowchart } from './graph/mermaid.ts';
import type { AnyRow } from './graph/operator.ts';
import { runGraph } from './graph/run-graph.ts';
import type { GraphOptions } from './graph/run-state.ts';
import { Shared } from './graph/shared.ts';
import { wire } from './graph/wire.ts';
import { Log, type LogOptions } from './log.ts';
import { Phase } from './phases/phase.ts';
import type { SequenceItem, SequenceResult } from './phases/run-in-sequence.ts';
import { SAVE_FORMATS, type SaveFormat } from './phases/saved-table.ts';
import { isShellStep, type ShellStep } from './shell/steps.ts';
import { checkOptionNames } from './steps/check-options.ts';
import { reported } from './summary.ts';

/** Anything that a pipeline's list may hold. */
export type PipelineStep<Row = AnyRow> = GraphStep<Row> | Phase | ShellStep;

/** A pipeline's own options are the defaults of its runs. */
export interface PipelineOptions extends LogOptions {
  /** By default that of its file. */
  name?: string;
  /** How to read a source that is named when it is run. */
  read?: ReadOptions;
  /** Variables for `context.get`. */
  vars?: Readonly<Record<string, unknown>>;
  /** Extra sources, by name. */
  sources?: Readonly<Record<string, SourceLike>>;
  /** The default is `collect` in phases, and `stop` elsewhere. */
  onError?: ErrorPolicy;
  /** Gets every error, warning and dropped row. */
  onEvent?: (event: RowEvent) => void;
  /** The working folder of phases and commands. The default is `output`. */
  folder?: string;
  /** The format of the phases' outputs. */
  saveFormat?: SaveFormat;
  /** Logs the rows that leave each step: all of them, or so many. */
  printData?: boolean | number;
  /** Logs each SQL statement, without its values. */
  printSql?: boolean;
  /** The pipeline's file, whose folder commands have on their PATH. By default the one that Node was started with. */
  script?: string;
}

/** The options of one run, which override the pipeline's own. */
export interface RunOptions extends PipelineOptions {
  /** In place of the one that it begins with, if any. */
  source?: SourceLike;
  /** Skips the phases whose checkpoints are still good. */
  resume?: boolean;
  /** Reuses no checkpoint, not even of a command. */
  force?: boolean;
  /** Commands that have no file as their input run afresh. */
  scheduled?: boolean;
  /** Stops every step, and aborts every target that is not yet committed. */
  signal?: AbortSignal;
}

/** What a run did, step by step. */
export interface RunResult extends SequenceResult {
  readonly name: string;
  readonly seconds: number;
}

const PIPELINE_OPTIONS = [
  ...(['name', 'read', 'vars', 'sources', 'onError', 'onEvent', 'folder', 'saveFormat'] as const),
  ...(['printData', 'printSql', 'script', 'logLevel', 'logFile', 'onLog'] as const),
];

function checkOptions(options: RunOptions, more: readonly (keyof RunOptions)[] = []): void {
  checkOptionNames(options, [...PIPELINE_OPTIONS, ...more]);
  checkChoice('onError', options.onError, ERROR_POLICIES);
  checkChoice('saveFormat', options.saveFormat, SAVE_FORMATS);
}

/** Steps that stand between phases or commands make a phase of their own. */
function itemsOf(steps: readonly PipelineStep[]): SequenceItem[] {
  const groups: (SequenceItem | GraphStep[])[] = [];
  for (const step of steps) {
    const last = groups.at(-1);
    if (step instanceof Phase || isShellStep(step)) groups.push(step);
    else if (Array.isArray(last)) last.push(step);
    else groups.push([step]);
  }
  let count = 0;
  return groups.map((group, index) => {
    if (!Array.isArray(group)) return group;
    const layout = new Layout(group);
    if (index > 0) layout.checkFeeding(true);
    return new Phase(++count === 1 ? 'steps' : `steps_${count}`, {}, layout, {}, true);
  });
}

/** Steps that are ready to run. `pipeline` makes one. */
export class Pipeline {
  readonly options: PipelineOptions;
  readonly #source: SourceStream | undefined;
  readonly #items: readonly SequenceItem[];

  constructor(steps: readonly PipelineStep[], options: PipelineOptions) {
    if (!Array.isArray(steps) || steps.length === 0)
      throw new RunError('INVALID_OPTION', 'A pipeline needs an array of at least one step.');
    checkOptions(options);
    this.options = options;
    this.#source = steps[0] instanceof SourceStream && steps.length > 1 ? steps[0] : undefined;
    this.#items = itemsOf(this.#source ? steps.slice(1) : steps);
    if (this.#source && this.#items[0] instanceof Phase) this.#items[0].layout.checkFeeding(true);
  }

  /** Its steps as a Mermaid flowchart. */
  mermaid(from?: SourceLike): string {
    const chart = new Flowchart();
    const input = this.#sourceFor({ source: from });
    if (input) chart.addStore(labelOfStream(input, 'source'));
    for (const item of this.#items) {
      if (!(item instanceof Phase)) chart.addCommand(item.name);
      else chart.addLayout(item.layout, item.isImplicit ? undefined : item.name);
    }
    return String(chart);
  }

  /** Gives its figures once every target is committed. The first error, or the signal, stops it and aborts them. */
  async run(sourceOrOptions: SourceLike | RunOptions = {}, more: RunOptions = {}): Promise<RunResult> {
    const isSource =
      typeof sourceOrOptions === 'string' || sourceOrOptions instanceof URL || sourceOrOptions instanceof SourceStream;
    const own = given(isSource ? { ...more, source: sourceOrOptions } : sourceOrOptions);
    checkOptions(own, ['source', 'resume', 'force', 'scheduled', 'signal']);
    const { script = process.argv[1], ...options }: RunOptions = { ...this.options, ...own, read: own.read };
    const name = options.name ?? (script ? basename(script, extname(script)) : 'pipeline');
    const shared = new Shared({ ...this.options.vars, ...own.vars }, { ...this.options.sources, ...own.sources });
    const log = new Log(options);
    const run = (): Promise<SequenceResult> => this.#run({ ...options, name, script }, { ...options, shared, log });
    return { name, ...(await reported(name, log, run)) };
  }

  async #run(
    options: RunOptions & { name: string },
    graphOptions: GraphOptions & { shared: Shared },
  ): Promise<SequenceResult> {
    const input = this.#sourceFor(options);
    const [first] = this.#items;
    if (input && first instanceof Phase) first.layout.checkFeeding(true);
    if (this.#items.length > 1 || !(first instanceof Phase && first.isImplicit)) {
      const { folder = 'output', saveFormat: format = 'csv', script } = options;
      const { runInSequence } = await import('./phases/run-in-sequence.ts');
      return runInSequence(this.#items, { ...options, folder, format, script, source: input }, graphOptions).finally(
        () => input?.release(),
      );
    }
    if (!input) first.layout.checkFeeding(false);
    const result = await runGraph(
      graphOptions,
      (graph) => void wire(graph, first.layout, input && graph.step(input, []), false),
    );
    return { ...result, checkpoints: [] };
  }

  /** A location is read as the pipeline's own source would be. */
  #sourceFor({ source: from, read = {} }: RunOptions): SourceStream | undefined {
    const options = { ...this.options.read, ...read };
    if (from === undefined || from instanceof SourceStream) return (from ?? this.#source)?.with(options);
    return source(from, { ...this.#source?.settings, ...options });
  }
}

/** Steps that run side by side, or phases and commands that run in turn. A bad layout is refused here. */
export function pipeline<Row = AnyRow>(
  steps: readonly PipelineStep<NoInfer<Row>>[],
  options: PipelineOptions = {},
): Pipeline {
  return new Pipeline(steps as readonly PipelineStep[], options);
}
