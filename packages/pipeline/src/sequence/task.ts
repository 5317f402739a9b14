import type { Log } from '../log.ts';

/** Files that a task reads: the initial ones, or what the task before it left. Paths are absolute. */
export interface Inputs {
  readonly folder: string;
  /** In the order of their names, without Decant's own records. */
  readonly files: readonly string[];
}

export interface Work {
  readonly inputs: Inputs;
  /** Where the output goes. It is renamed when the task has succeeded, and kept if it fails. */
  readonly folder: string;
  /** A hidden folder inside that one, for what the task keeps beside its output. */
  readonly records: string;
  readonly signal: AbortSignal;
  readonly log: Log;
}

/** One item of a sequence: it fills a folder, which becomes its checkpoint. */
export interface Task {
  readonly name: string;
  /** When an earlier run's checkpoint stands in for running it, provided that it is not stale. */
  readonly reuse: 'always' | 'on resume' | 'never';
  /** All that decides its output, other than the content of its input files. Called after the tasks before it. */
  recipe(inputs: Inputs): Promise<string>;
  run(work: Work): Promise<void>;
  /** Called with its checkpoint, whether that was just made or is reused. */
  landed?(checkpoint: Pick<Work, 'folder' | 'records'> & { readonly isReused: boolean }): Promise<void>;
}
