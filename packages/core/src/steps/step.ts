import type { Batch } from '../batch/batch.ts';
import { checkList } from '../check-options.ts';
import { RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import type { SourceStream } from '../streams/source-stream.ts';

/** Turns batches into batches. */
export interface Step<Run extends StepRun = StepRun> {
  /** For messages. */
  readonly name: string;
  /**
   * Begins one run, given the fields that will come in. A mistake in the step's settings is thrown here. `signal` is for
   * a step that works for long between batches.
   */
  start(fields: readonly Field[], source?: SourceStream, signal?: AbortSignal): Run;
}

/** One run of a step. */
export interface StepRun {
  /** The fields that go out. */
  readonly fields: readonly Field[];
  /** Once true, no more input is read. Leave it undefined if that never happens. */
  readonly isDone?: boolean;
  /** For a step that multiplies rows: cuts a batch into parts to process, so that no result is too large. */
  split?(batch: Batch): Iterable<Batch>;
  /** A batch's `badRows` must be passed on; `Batch`'s own methods do that. */
  process(batch: Batch): Batch | Promise<Batch>;
  /** Runs after the last batch. It may give further batches, or throw to fail the run. */
  finish?(): Iterable<Batch> | AsyncIterable<Batch>;
  /** Frees what it holds. Called once, however the run ends. */
  close?(): void | Promise<void>;
}

export interface SyncStepRun extends StepRun {
  process(batch: Batch): Batch;
}

export function checkSteps(steps: readonly Step[] | undefined): void {
  checkList('steps', steps);
  if (!steps?.some((step) => typeof step?.start !== 'function')) return;
  throw new RunError('INVALID_OPTION', 'A step of a copy is an object with a start method, and works on batches.', {
    hint: 'For functions of a row, filter and the like, use pipeline([source(…), …, target(…)]).run().',
  });
}

export function startSteps(
  steps: readonly Step[],
  fields: readonly Field[],
  source?: SourceStream,
  signal?: AbortSignal,
): StepRun[] {
  const runs: StepRun[] = [];
  for (const step of steps) runs.push(step.start(runs.at(-1)?.fields ?? fields, source, signal));
  return runs;
}

async function* runStep(batches: AsyncIterable<Batch>, run: StepRun): AsyncGenerator<Batch> {
  try {
    for await (const batch of batches) {
      for (const part of run.split?.(batch) ?? [batch]) yield await run.process(part);
      if (run.isDone) break;
    }
    if (run.finish) yield* run.finish();
  } finally {
    await run.close?.();
  }
}

export function runSteps(batches: AsyncIterable<Batch>, runs: readonly StepRun[]): AsyncIterable<Batch> {
  return runs.reduce(runStep, batches);
}
