import type { ErrorCode, Place } from '@decant/core';
import type { LogEntry } from '@decant/pipeline';
import type { z } from 'zod';

/** What a handler has. It runs in a child process, which may be on another machine and has that machine's environment. */
export interface JobContext<Result = unknown> {
  readonly id: string;
  /** Aborted by a cancel, the time limit or a shutdown. A few seconds later the process is killed. */
  readonly signal: AbortSignal;
  /** This machine's spec folder. */
  readonly folder: string;
  /** What the worker was started with `--allow` for. */
  readonly allow: readonly string[];
  /** The path of the file that was sent with the job, if one was. It has no extension, and is only to be read. */
  readonly input?: string;
  /** A file that is written at this path travels back with the result. */
  readonly output: string;
  log(level: LogEntry['level'], message: string, step?: string): void;
  /** Call it just before a commit. It rejects if the job may have been given up for dead, as on a suspended worker. */
  renewLease(): Promise<void>;
  /** Says how far it came, for the outcome of a job that is about to throw. */
  notePartial(result: Result): void;
}

/** Payloads and results are plain JSON, and hold no secret. A kind is registered in `kinds.ts`. */
export interface JobKind<Payload = unknown, Result = unknown> {
  readonly name: string;
  readonly payload: z.ZodType<Payload>;
  /** Running it twice does no harm, so a job that a crash or a shutdown cut off is run again. */
  readonly isRepeatable: boolean;
  /** Each job gets a process of its own, so that no module or global outlives it. */
  readonly runsUserCode?: boolean;
  /** For a kind that mostly waits on other machines. Each has its own turns, so that a slow one holds up no other. */
  siteOf?(payload: Payload): string;
  run(payload: Payload, context: JobContext<Result>): Promise<Result>;
}

export interface JobError {
  readonly code: ErrorCode;
  /** With the place and the hint. */
  readonly message: string;
  readonly reason: string;
  readonly where: Place;
  readonly hint?: string;
  /** It was a `DataError`. */
  readonly isDataError: boolean;
}

export type JobOutcome<Result = unknown> =
  | { readonly state: 'succeeded'; readonly result: Result }
  /** `interrupted`: its process or its worker died, or was shut down, so nobody knows how far it came. */
  | { readonly state: 'failed' | 'cancelled' | 'interrupted'; readonly error: JobError; readonly partial?: Result };

export interface JobRequest<Payload = unknown> {
  /** Unique among all jobs: a UUID. */
  readonly id: string;
  readonly payload: Payload;
  /** The time limit, from its start. */
  readonly seconds: number;
  /** A file to send with it. */
  readonly input?: string;
  /** Where the file that it writes is put. */
  readonly output?: string;
}

/** A worker's hold on a job, without which the server gives the job up. */
export interface Lease {
  readonly milliseconds: number;
  /** False if it has run out. */
  renew(): Promise<boolean>;
}

export interface JobWatcher {
  /** Cancels the job. */
  readonly signal?: AbortSignal;
  readonly lease?: Lease;
  /** Called just before it goes to Redis. From then on a worker may run it. */
  onSend?(): void;
  onStart?(): void;
  onLog?(entries: readonly LogEntry[]): void;
}
