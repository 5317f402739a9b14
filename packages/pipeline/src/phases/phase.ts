import { checkChoice, checkList, quote, RunError } from '@decant/core';
import { ERROR_POLICIES, type ErrorPolicy } from '../graph/faults.ts';
import { type GraphStep, Layout } from '../graph/layout.ts';
import { checkOptionNames } from '../steps/check-options.ts';
import type { Columns, RowOf } from './column.ts';

/** A phase's extra sources and outputs, and its policy for errors. */
export interface PhaseOptions {
  /** The extra sources that its steps read with `context.source`. They are held in memory. */
  readonly sources?: readonly string[];
  /** The extra outputs that its steps fill through `context.output`. Later phases can have them as sources. */
  readonly outputs?: readonly string[];
  /** In place of the pipeline's. The default is `collect`. */
  readonly onError?: ErrorPolicy;
}

/** Column declarations and steps, whose output is a checkpoint. `phase` makes one. */
export class Phase {
  readonly name: string;
  readonly columns: Columns;
  readonly layout: Layout;
  readonly options: PhaseOptions;
  /** It is only the steps that stand between phases or commands. */
  readonly isImplicit: boolean;

  constructor(name: string, columns: Columns, layout: Layout, options: PhaseOptions, isImplicit = false) {
    this.name = name;
    this.columns = columns;
    this.layout = layout;
    this.options = options;
    this.isImplicit = isImplicit;
  }
}

function checkFileName(what: string, name: unknown): void {
  if (typeof name === 'string' && /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ,&+()._-]{0,79}$/u.test(name)) return;
  throw new RunError('INVALID_OPTION', `${quote(String(name))} can't name ${what}, because a file is named after it.`, {
    hint: 'Use up to 80 letters, digits, spaces, hyphens and underscores.',
  });
}

/** Columns, then steps, and a checkpoint of what comes out. The columns give the steps their row's type. */
export function phase<const Declared extends Columns>(
  name: string,
  columns: Declared,
  steps: readonly GraphStep<NoInfer<RowOf<Declared>>>[] = [],
  options: PhaseOptions = {},
): Phase {
  checkFileName('a phase', name);
  const isDeclaration = (value: unknown): boolean => typeof value === 'object' && value !== null && 'fixes' in value;
  if (Array.isArray(columns) || !Object.values(columns).every(isDeclaration) || !Array.isArray(steps)) {
    throw new RunError('INVALID_OPTION', `The phase ${quote(name)} needs its columns, and then its steps.`, {
      hint: "An example is phase('Clean', { id: column.integer() }, [step]). For no columns, give {}.",
    });
  }
  checkOptionNames(options, ['sources', 'outputs', 'onError']);
  checkChoice('onError', options.onError, ERROR_POLICIES);
  checkList('sources', options.sources);
  checkList('outputs', options.outputs);
  for (const output of options.outputs ?? []) checkFileName('an extra output', output);
  const layout = new Layout(steps as readonly GraphStep[]);
  layout.checkFeeding(true);
  return new Phase(name, columns, layout, options);
}
