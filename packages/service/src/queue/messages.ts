// What passes between a job's process and its parent.
import type { LogEntry } from '@decant/pipeline';
import type { JobOutcome } from './job.ts';

export interface Assignment {
  readonly kind: string;
  readonly id: string;
  readonly payload: unknown;
  readonly folder: string;
  readonly allow: readonly string[];
  readonly input?: string;
  readonly output: string;
  /** Set on a worker. */
  readonly leaseMs?: number;
}

export type ToHost = Assignment | 'abort' | 'renewed';
export type FromHost = 'renew' | { readonly entry: LogEntry } | { readonly outcome: JobOutcome };
