import type { LogEntry } from '@decant/pipeline';
import type { JobKind, JobOutcome } from './job.ts';

export interface NewJob<Payload> {
  /** A UUID. */
  readonly id: string;
  readonly payload: Payload;
  /** A file in the state folder to send with it, which must stay until the job has ended. */
  readonly input?: string;
  /** It runs on the server even if there is a Redis, as a job must whose payload may hold a secret. */
  readonly staysLocal?: boolean;
  /** It carries on from a job that has just ended, so it is taken even if the queue is full or the server is stopping. */
  readonly isSequel?: boolean;
}

export interface JobListener<Payload, Result> {
  /** Called again if the job is repeated. */
  started?(job: NewJob<Payload>): void;
  logged?(job: NewJob<Payload>, entries: readonly LogEntry[]): void;
  /**
   * Called in the transaction that takes the job off the queue, so its writes to the database happen exactly once.
   * `output` is the path of the file that the job wrote, if it succeeded. Rename it now, or it is removed.
   */
  ended(job: NewJob<Payload>, outcome: JobOutcome<Result>, output: string | undefined): void;
}

/** The server's jobs, which outlast a restart. */
export interface Jobs {
  /** Once for each kind, while the feature starts. */
  listen<Payload, Result>(kind: JobKind<Payload, Result>, listener: JobListener<Payload, Result>): void;
  /** Throws an `HttpError` of 503 if the queue is full or the server is stopping. */
  checkRoom(): void;
  /** Checks for room too. Call it in the transaction that writes your own row. */
  add<Payload>(kind: JobKind<Payload>, job: NewJob<Payload>): void;
  /** False if the job has ended already. */
  cancel(id: string): boolean;
}
