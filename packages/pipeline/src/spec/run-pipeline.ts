// One pipeline of a spec: a graph, or, with shell steps or a cache, a sequence.
import { dirname, join } from 'node:path';
import type { Notice } from '@decant/core';
import { isScript } from '../executor/command.ts';
import type { StepStats } from '../graph/meter.ts';
import type { GraphOptions } from '../graph/run-state.ts';
import { type Checkpoint, type Inputs, initialFiles, runSequence, type Task } from '../sequence/index.ts';
import { type ShellStep, shellTask } from '../shell/index.ts';
import { factsUsedBy } from '../shell/tokens.ts';
import { type Landed, packageOfFiles, readPackage, writePackage } from './checkpoint.ts';
import type { SpecPipeline } from './read-spec.ts';
import type { SpecStep } from './read-step.ts';
import { type Outcome, runStreams, type Streams } from './run-streams.ts';
import { recipeOf, reuseOf, type Segment, type StreamSegment, segmentsOf } from './segments.ts';

export interface SpecStepStats extends StepStats {
  /** It did not run, because an earlier run's checkpoint stood in for it. */
  readonly isReused: boolean;
}

export interface PipelineOutcome {
  /** In the order of the spec. A shell step counts no rows. */
  readonly steps: readonly SpecStepStats[];
  readonly notices: readonly Notice[];
}

export interface PipelineOptions extends GraphOptions {
  readonly scheduled?: boolean;
  readonly force?: boolean;
  readonly variables?: Readonly<Record<string, string>>;
}

const OUTPUT = 'output';
const NO_COUNTS = { rowsIn: 0, rowsOut: 0, errors: 0, warnings: 0, dropped: 0 };

function readsFiles(step: ShellStep): boolean {
  return step.shell !== 'single' || [...factsUsedBy(step.command)].some((fact) => fact !== 'script_dir');
}

class PipelineRun {
  readonly #pipeline: SpecPipeline;
  readonly #options: PipelineOptions;
  readonly #folder: string;
  readonly #env: Readonly<Record<string, string>>;
  readonly #segments: readonly Segment[];
  readonly #outcomes = new Map<Segment, Outcome>();
  /** The checkpoint of the latest steps on rows. */
  #lastPackage: Landed | undefined;

  constructor(pipeline: SpecPipeline, options: PipelineOptions) {
    this.#pipeline = pipeline;
    this.#options = options;
    this.#folder = dirname(pipeline.file);
    this.#env = { ...options.variables, ...pipeline.environment };
    this.#segments = segmentsOf(pipeline.steps);
  }

  async run(): Promise<PipelineOutcome> {
    const [first] = this.#segments;
    const isOneGraph = this.#segments.length === 1 && Array.isArray(first) && !first.at(-1)?.cache;
    if (isOneGraph) await this.#runStreams(first, {});
    const checkpoints = isOneGraph ? [] : await this.#runSequence();
    const steps = this.#segments.flatMap((segment, index) => {
      const { isReused = false, seconds = 0 } = checkpoints[index] ?? {};
      const uncounted = ({ name }: SpecStep): StepStats => ({
        name,
        ...NO_COUNTS,
        seconds: isReused ? 0 : Number(seconds.toFixed(3)),
      });
      return (this.#outcomes.get(segment)?.steps ?? [segment].flat().map(uncounted)).map((stats) => ({
        ...stats,
        isReused,
      }));
    });
    return { steps, notices: [...this.#outcomes.values()].flatMap(({ notices }) => notices) };
  }

  async #runStreams(steps: StreamSegment, ends: Pick<Streams, 'before' | 'after' | 'files'>): Promise<void> {
    this.#outcomes.set(
      steps,
      await runStreams({ steps, folder: this.#folder, env: this.#env, ...ends }, this.#options),
    );
  }

  #runSequence(): Promise<Checkpoint[]> {
    const { name } = this.#pipeline;
    const { scheduled, force, signal, log } = this.#options;
    const tasks = this.#segments.map((segment, index) =>
      Array.isArray(segment) ? this.#streamTask(segment, index) : this.#shellTask(segment),
    );
    const folder = join(this.#folder, OUTPUT, name);
    return runSequence(tasks, {
      name,
      folder,
      inputs: () => this.#initialFiles(folder),
      scheduled,
      force,
      signal,
      log,
    });
  }

  /** By default, what lies in the spec's folder and is no part of any pipeline. */
  async #initialFiles(workingFolder: string): Promise<Inputs> {
    const { file: script, input } = this.#pipeline;
    const [first] = this.#segments;
    if (input !== undefined) return initialFiles(input, { script, workingFolder });
    if (Array.isArray(first) || !readsFiles(first.plan)) return { folder: this.#folder, files: [] };
    const { folder, files } = await initialFiles(this.#folder, { script, workingFolder: join(this.#folder, OUTPUT) });
    return { folder, files: files.filter((file) => !isScript(file)) };
  }

  #shellTask({ plan, name, cache, env }: SpecStep<ShellStep>): Task {
    const task = shellTask({ ...plan, name }, { scriptFolder: this.#folder, env: { ...this.#env, ...env } });
    return cache === false ? { ...task, reuse: 'never' } : task;
  }

  #streamTask(steps: StreamSegment, index: number): Task {
    const [previous, next] = [this.#segments[index - 1], this.#segments[index + 1]];
    const { name, variables } = steps[steps.length - 1];
    const hasScript = steps.some(({ plan }) => plan.isScript);
    const format = Array.isArray(next) ? 'ndjson' : 'csv';
    const beforeOf =
      (files: Inputs): Streams['before'] =>
      (graph) => {
        const earlier = this.#lastPackage;
        const reading = { graph, name: steps[0].name, variables };
        return Array.isArray(previous) && earlier
          ? readPackage(earlier, reading)
          : packageOfFiles(files, earlier, reading);
      };
    return {
      name,
      reuse: reuseOf(steps, { isFirst: !previous, isLast: !next }),
      recipe: (_, site) => recipeOf(steps, [hasScript && this.#env, [...variables], next && format], site),
      run: (work) =>
        this.#runStreams(steps, {
          files: previous && !Array.isArray(previous) ? work.inputs : undefined,
          before: previous && beforeOf(work.inputs),
          after: next && ((pack, graph) => writePackage(pack, format, work, { graph, name, variables })),
        }),
      landed: async (checkpoint) => {
        this.#lastPackage = checkpoint;
      },
    };
  }
}

export function runPipeline(pipeline: SpecPipeline, options: PipelineOptions): Promise<PipelineOutcome> {
  return new PipelineRun(pipeline, options).run();
}
