import type { SourceStream } from '@decant/core';
import type { Log } from '../log.ts';
import type { Faults } from './faults.ts';
import type { Presenters } from './records.ts';
import type { Shared } from './shared.ts';

/** What a running step has of its run. */
export interface StepScope {
  /** Fires at the first error of any step, and at Ctrl-C. */
  readonly signal: AbortSignal;
  /** Its lines carry the step's name. */
  readonly log: Log;
  readonly faults: Faults;
  readonly shared: Shared;
  readonly presenters: Presenters | undefined;
  /** A location, or the name of an extra source, as a stream that is released when the run ends. */
  source(from: string | URL | SourceStream): SourceStream;
  /** Registers what to free when the run ends, however it ends. */
  defer(cleanUp: () => void | Promise<void>): void;
  /** Registers work for when every target has been committed. */
  afterCommit(work: () => Promise<void>): void;
  /** Ends the run with an error that nothing is waiting for. */
  readonly fail: (error: unknown) => void;
}
