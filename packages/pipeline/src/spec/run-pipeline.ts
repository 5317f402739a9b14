// One pipeline of a spec: a graph, or, with shell steps or a cache, a sequence.

import { dirname, join } from 'node:path';
import type { Notice } from '@decant/core';
import type { StepStats } from '../graph/meter.ts';
import type { GraphResult } from '../graph/run-graph.ts';
import type { GraphOptions } from '../graph/run-state.ts';
import { type Checkpoint, runSequence } from '../sequence/run-sequence.ts';
import type { Inputs, Task } from '../sequence/task.ts';
import { noteLayouts } from '../shell/read-back.ts';
import { shellTask } from '../shell/shell-task.ts';
import type { ShellStep } from '../shell/steps.ts';
import { type Landed, readBypassing, readPackage, writePackage } from './checkpoint.ts';
import { inputOf } from './input.ts';
import type { SpecPipeline } from './read-spec.ts';
import type { SpecStep } from './read-step.ts';
import { runStreams, type Streams } from './run-streams.ts';
import { followsSplit, OUTPUT, recipeOf, reuseOf, type Segment, type StreamSegment, segmentsOf } from './segments.ts';
import { packageOfFiles } from './shell-files.ts';

/** What one step of a spec file's pipeline did. */
export interface SpecStepStats extends StepStats {
  /** It did not run, because an earlier run's checkpoint stood in for it. */
  readonly isReused: boolean;
}

export interface PipelineOutcome {
  /** In the order of the spec. A shell step counts no rows. */
  readonly steps: readonly SpecStepStats[];
  readonly notices: readonly Notice[];
}

export interface SpecRunOptions extends GraphOptions {
  readonly scheduled?: boolean;
  readonly force?: boolean;
  readonly logFile?: string;
  readonly onFailed?: (steps: PipelineOutcome['steps']) => void;
  readonly variables?: Readonly<Record<string, string>>;
}

const NO_COUNTS = { rowsIn: 0, rowsOut: 0, errors: 0, warnings: 0, dropped: 0 };

class PipelineRun {
  readonly #pipeline: SpecPipeline;
  readonly #options: SpecRunOptions;
  readonly #folder: string;
  readonly #env: Readonly<Record<string, string>>;
  readonly #segments: readonly Segment[];
  readonly #outcomes = new Map<Segment, GraphResult>();
  /** The checkpoint of the latest steps on rows. */
  #lastPackage: Landed | undefined;

  constructor(pipeline: SpecPipeline, options: SpecRunOptions) {
    this.#pipeline = pipeline;
    this.#options = options;
    this.#folder = dirname(pipeline.file);
    this.#env = { ...options.variables, ...pipeline.environment };
    this.#segments = segmentsOf(pipeline.steps);
  }

  async run(): Promise<PipelineOutcome> {
    try {
      return await this.#runSegments();
    } catch (error) {
      const counted = [...this.#outcomes.values()].flatMap(({ steps }) => steps);
      this.#options.onFailed?.(counted.map((stats) => ({ ...stats, isReused: false })));
      throw error;
    }
  }

  async #runSegments(): Promise<PipelineOutcome> {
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

  #runStreams(steps: StreamSegment, ends: Pick<Streams, 'before' | 'after' | 'files'>): Promise<void> {
    const onEnd = (outcome: GraphResult): void => void this.#outcomes.set(steps, outcome);
    return runStreams({ steps, folder: this.#folder, env: this.#env, onEnd, ...ends }, this.#options);
  }

  #runSequence(): Promise<Checkpoint[]> {
    const { name } = this.#pipeline;
    const { scheduled, force, signal, log, logFile } = this.#options;
    const tasks = this.#segments.map((segment, index) =>
      Array.isArray(segment) ? this.#streamTask(segment, index) : this.#shellTask(segment),
    );
    const folder = join(this.#folder, OUTPUT, name);
    return runSequence(tasks, {
      name,
      folder,
      inputs: () => inputOf(this.#pipeline, logFile),
      scheduled,
      force,
      signal,
      log,
    });
  }

  #shellTask({ plan, name, cache, env }: SpecStep<ShellStep>): Task {
    const task = shellTask({ ...plan, name }, { scriptFolder: this.#folder, env: { ...this.#env, ...env } });
    return cache === false ? { ...task, reuse: 'never' } : task;
  }

  #streamTask(steps: StreamSegment, index: number): Task {
    const [previous, next] = [this.#segments[index - 1], this.#segments[index + 1]];
    const { name, variables } = steps[steps.length - 1];
    const hasScript = steps.some(({ plan }) => plan.script !== undefined);
    const format = Array.isArray(next) ? 'ndjson' : 'csv';
    // Rows that one policy drops would have stopped a run under another.
    const settings = [hasScript && this.#env, [...variables], next && format, this.#options.onError ?? 'stop'];
    const startOf = async (inputs: Inputs): Promise<Pick<Streams, 'before' | 'files'>> => {
      const [earlier, step] = [this.#lastPackage, steps[0].name];
      if (!previous) return {};
      if (Array.isArray(previous) && earlier) {
        return { before: (graph) => readPackage(earlier, { graph, name: step, variables }) };
      }
      const { properties = {}, given = new Map() } = earlier ? await readBypassing(earlier, variables) : {};
      const files = { ...inputs, given, areParts: followsSplit(this.#segments.slice(0, index)) };
      return { files, before: (graph) => packageOfFiles(files, properties, graph, step) };
    };
    return {
      name,
      reuse: reuseOf(steps, { isFirst: !previous, isLast: !next }),
      recipe: (_, site) => recipeOf(steps, settings, site),
      run: async (work) => {
        await this.#runStreams(steps, {
          ...(await startOf(work.inputs)),
          after: next && ((pack, graph) => writePackage(pack, format, work, { graph, name, variables })),
        });
        if (next && format === 'csv') await noteLayouts(work);
      },
      landed: async (checkpoint) => {
        this.#lastPackage = checkpoint;
      },
    };
  }
}

export function runPipeline(pipeline: SpecPipeline, options: SpecRunOptions): Promise<PipelineOutcome> {
  return new PipelineRun(pipeline, options).run();
}
