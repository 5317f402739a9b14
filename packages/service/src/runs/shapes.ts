// The JSON of the pipelines API. Times are ISO 8601 in UTC. A pipeline's id goes in a path through encodeURIComponent.
//
//   GET  /api/pipelines                      PipelineList
//   GET  /api/pipelines/:id                  PipelineDetail
//   GET  /api/pipelines/:id/runs?before=RUN  { runs: Run[] }, the latest first
//   POST /api/pipelines/:id/runs             202 Run; 409 if it is invalid, queued or running
//   GET  /api/runs/:id                       Run
//   GET  /api/runs/:id/log?after=N           LogPage
//   POST /api/runs/:id/cancel                202 Run
//   POST /api/session { token }              sets the cookie that stands for the token; without either, the API gives 401
import type { Notice } from '@decant/core';
import type { LogEntry, Mistake, SpecStepStats } from '@decant/pipeline';
import type { JobError, JobOutcome } from '../queue/job.ts';

export type RunState = 'queued' | 'running' | JobOutcome['state'];
export type Trigger = 'manual' | 'schedule' | 'dependency';

/** One run of a pipeline, as the API gives it. */
export interface Run {
  readonly id: string;
  readonly pipeline: string;
  readonly state: RunState;
  readonly trigger: Trigger;
  /** The tick of the schedule that it is for. */
  readonly scheduledFor: string | null;
  readonly queuedAt: string;
  readonly startedAt: string | null;
  readonly endedAt: string | null;
  /** Of a run that was stopped, how far its steps on rows had come. Empty if its process was killed. */
  readonly steps: readonly SpecStepStats[];
  readonly notices: readonly Notice[];
  readonly error: JobError | null;
}

export interface Graph {
  readonly nodes: readonly { readonly id: string; readonly label: string }[];
  readonly edges: readonly { readonly from: string; readonly to: string }[];
}

export interface PipelineSummary {
  readonly id: string;
  readonly title: string | null;
  readonly description: string | null;
  /** `invalid` if it has mistakes and is not running, `new` if it has never run, and otherwise that of `lastRun`. */
  readonly state: RunState | 'invalid' | 'new';
  /** A cron line, in the list's time zone. */
  readonly schedule: string | null;
  readonly nextRun: string | null;
  readonly dependencies: readonly string[];
  /** Their files are relative to the spec folder. */
  readonly mistakes: readonly Mistake[];
  readonly lastRun: Run | null;
}

/** Every pipeline, as the API gives them. */
export interface PipelineList {
  readonly timeZone: string;
  readonly pipelines: readonly PipelineSummary[];
  /** The nodes are pipelines. An edge goes from a dependency to its dependent. */
  readonly graph: Graph;
}

/** One pipeline with its steps, as the API gives it. */
export interface PipelineDetail extends PipelineSummary {
  /** The nodes are its steps. A node's id is the `name` in a run's `steps` and the `step` of a log entry. */
  readonly graph: Graph;
  readonly lastSuccess: Run | null;
}

/** A part of a run's log, as the API gives it. */
export interface LogPage {
  readonly entries: readonly LogEntry[];
  /** The `after` that gives what follows. */
  readonly next: number;
  /** The run has ended, and no entry follows. */
  readonly isComplete: boolean;
}
