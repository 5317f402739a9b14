import type { SourceStream } from '@decant/core';
import type { Log } from '../log.ts';

/** What a running step has of its run. */
export interface StepScope {
  /** Fires at the first error of any step, and at Ctrl-C. */
  readonly signal: AbortSignal;
  /** Its lines carry the step's name. */
  readonly log: Log;
  /** A location, or the name of an extra source, as a stream that is released when the run ends. */
  source(from: string | URL | SourceStream): SourceStream;
  /** Registers what to free when the run ends, however it ends. */
  defer(cleanUp: () => void | Promise<void>): void;
  /** Registers work for when every target has been committed. */
  afterCommit(work: () => Promise<void>): void;
}
