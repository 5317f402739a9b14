import type { Log } from '../log.ts';

/** Files that a task reads: the initial ones, or what the task before it left. Paths are absolute. */
export interface Inputs {
  readonly folder: string;
  /** In the order of their names, without Decant's own records. */
  readonly files: readonly string[];
}

/** What a task may ask before it is known whether it will run. */
export interface Site {
  /** Where the output goes. It is renamed when the task has succeeded, and kept if it fails. */
  readonly folder: string;
  /** A hash of a file's content. A large file is read again only if it has changed. */
  digestOf(path: string): Promise<string>;
}

export interface Work extends Site {
  readonly inputs: Inputs;
  /** A hidden folder inside that one, for what the task keeps beside its output. */
  readonly records: string;
  readonly signal: AbortSignal;
  readonly log: Log;
  /** Makes an empty folder beside `folder`. It is removed when the task has ended. */
  scratch(): Promise<string>;
}

/** One item of a sequence: it fills a folder, which becomes its checkpoint. */
export interface Task {
  readonly name: string;
  /** When an earlier run's checkpoint stands in for running it, provided that it is not stale. */
  readonly reuse: 'always' | 'unless scheduled' | 'on resume' | 'never';
  /** It gets its folder as a failed attempt with the same recipe left it, and works out what is still good. */
  readonly continues?: boolean;
  /** All that decides its output, other than the content of its input files. Called after the tasks before it. */
  recipe(inputs: Inputs, site: Site): Promise<string>;
  /** Why a checkpoint that is not stale still can't stand in for running it, if so. */
  flawIn?(records: string): Promise<string | undefined>;
  run(work: Work): Promise<void>;
  /** Called with its checkpoint, whether that was just made or is reused. */
  landed?(checkpoint: Pick<Work, 'folder' | 'records'> & { readonly isReused: boolean }): Promise<void>;
}
