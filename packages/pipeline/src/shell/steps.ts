import { quote, type ReadOptions, RunError } from '@decant/core';
import { checkOptionNames, checkPositive } from '../steps/check-options.ts';
import { checkTokens } from './tokens.ts';

/** The options of `single`. */
export interface SingleOptions {
  /** False runs it every time, and so all that follow it. */
  readonly cache?: boolean;
  /** Further files whose content decides its output, relative to the pipeline's file. */
  readonly uses?: readonly string[];
}

/** The options of `multi`. */
export interface MultiOptions extends SingleOptions {
  /** How many files at once. The default is the number of cores. */
  readonly concurrency?: number;
}

export interface CommandStep extends MultiOptions {
  readonly shell: 'single' | 'multi';
  readonly name: string;
  readonly command: string;
}

/** The options of `split`. */
export interface SplitOptions extends Pick<ReadOptions, 'encoding' | 'delimiter' | 'header'> {
  /** In each part but the last. */
  readonly rows: number;
}

export interface SplitStep extends SplitOptions {
  readonly shell: 'split';
  readonly name: string;
}

/** A step on files. Each has a folder of its own for what it writes. */
export type ShellStep = CommandStep | SplitStep;

export function isShellStep(step: unknown): step is ShellStep {
  return typeof step === 'object' && step !== null && 'shell' in step;
}

function commandStep(shell: CommandStep['shell'], slug: string, command: string, options: MultiOptions): CommandStep {
  if ([slug, command].some((text) => typeof text !== 'string' || text.trim() === '')) {
    throw new RunError('INVALID_OPTION', `${shell} needs a slug and a command.`, {
      hint: `An example is ${shell}('sorted', 'sort {input_file} > {file}').`,
    });
  }
  const { cache, uses, concurrency } = options;
  if (concurrency !== undefined) checkPositive('concurrency', concurrency);
  if (uses !== undefined && !(Array.isArray(uses) && uses.every((path) => typeof path === 'string'))) {
    throw new RunError('INVALID_OPTION', `In ${quote(slug)}, uses must be a list of paths.`);
  }
  checkTokens(slug, command);
  return { shell, name: slug, command, cache, uses, concurrency };
}

/** Runs a bash command once. The files that it writes in its current folder are the next step's input. */
export function single(slug: string, command: string, options: SingleOptions = {}): CommandStep {
  checkOptionNames(options, ['cache', 'uses']);
  return commandStep('single', slug, command, options);
}

/** Runs a bash command for each file of the step before, several at once. */
export function multi(slug: string, command: string, options: MultiOptions = {}): CommandStep {
  checkOptionNames(options, ['cache', 'uses', 'concurrency']);
  return commandStep('multi', slug, command, options);
}

/** Cuts each CSV or NDJSON file into parts between its records, repeating the header. */
export function split(options: SplitOptions): SplitStep {
  checkPositive('rows', options?.rows);
  checkOptionNames(options, ['rows', 'encoding', 'delimiter', 'header']);
  return { ...options, shell: 'split', name: 'split' };
}
