import { RunError, runSteps, SourceStream, type Step } from '@decant/core';
import { type Processor, processorStep } from '../steps/rows/processor.ts';
import { type RowFunction, rowStep } from '../steps/rows/row-step.ts';
import { withBlanksAs } from './blanks.ts';
import { labelOfStream } from './label.ts';
import type { AnyRow, BuiltIn, Operator } from './operator.ts';
import { tableOf } from './table-of-source.ts';

/** Anything that makes or changes rows. */
export type RowsStep<Row = AnyRow> = RowFunction<Row> | Operator<Row> | BuiltIn<Row> | Processor<Row> | SourceStream;

function sourceStep(source: SourceStream): Operator {
  return {
    name: labelOfStream(source, 'source'),
    sources: [source],
    isSource: true,
    open: (_, scope) => tableOf(scope.source(source), scope),
  };
}

function builtInStep(step: Step & Partial<BuiltIn>): Operator {
  return {
    name: step.name,
    settings: step.settings ?? step,
    sources: step.sources,
    async open(input, scope) {
      const table = await input.typed();
      const { fields, batches, metadata } = await withBlanksAs(table, step.ifBlank?.(table.fields) ?? [], scope);
      const run = step.start(fields, undefined, scope.signal);
      // Even if it is never read, or is stalled when the run ends.
      const close = run.close?.bind(run);
      let closing: Promise<void> | undefined;
      run.close = () => {
        closing ??= Promise.resolve(close?.());
        return closing;
      };
      scope.defer(run.close);
      return { fields: run.fields, batches: runSteps(batches, [run]), metadata };
    },
  };
}

export function toOperator(step: RowsStep): Operator {
  if (typeof step === 'function') return rowStep(step);
  if (step instanceof SourceStream) return sourceStep(step);
  if (typeof step === 'object' && step !== null) {
    if ('open' in step) return step;
    if ('start' in step) return builtInStep(step);
    if ('process' in step) return processorStep(step);
  }
  const hint =
    typeof step === 'string'
      ? 'A location is a step inside source() or target().'
      : 'A step is a function, a source, a target, a built-in step, or an object with process().';
  throw new RunError('INVALID_OPTION', `A value of type ${step === null ? 'null' : typeof step} is not a step.`, {
    hint,
  });
}
