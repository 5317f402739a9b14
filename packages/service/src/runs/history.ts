import { randomUUID } from 'node:crypto';
import { quote, RunError } from '@decant/core';
import type { LogEntry } from '@decant/pipeline';
import type { Database } from 'better-sqlite3';
import type { JobOutcome } from '../queue/job.ts';
import type { PipelineFigures } from './pipeline-job.ts';
import type { LogPage, Run } from './shapes.ts';

const LOG_PAGE = 1000;
const COLUMNS = `id, pipeline, state, cause AS "trigger", scheduled_for AS scheduledFor, queued_at AS queuedAt,
  started_at AS startedAt, ended_at AS endedAt, details`;

export type RunCause = Pick<Run, 'pipeline' | 'trigger' | 'scheduledFor'>;
type RunRow = Omit<Run, 'steps' | 'notices' | 'error'> & { readonly details: string };

function now(): string {
  return new Date().toISOString();
}

/** The runs of pipelines, and their logs. */
export class History {
  readonly #database: Database;
  readonly #keep: number;

  constructor(database: Database, keep: number) {
    this.#database = database;
    this.#keep = keep;
  }

  get(id: string): Run {
    const [run] = this.#select('id = ?', [id], 1);
    if (!run) throw new RunError('NOT_FOUND', `There is no run ${quote(id)}.`);
    return run;
  }

  latest(pipeline: string): Run | undefined {
    return this.list(pipeline, 1)[0];
  }

  lastSuccess(pipeline: string): Run | undefined {
    return this.#select("pipeline = ? AND state = 'succeeded'", [pipeline], 1)[0];
  }

  isActive(pipeline: string): boolean {
    return this.latest(pipeline)?.endedAt === null;
  }

  list(pipeline: string, limit: number, before?: string): Run[] {
    if (before === undefined) return this.#select('pipeline = ?', [pipeline], limit);
    return this.#select('pipeline = ? AND number < (SELECT number FROM runs WHERE id = ?)', [pipeline, before], limit);
  }

  /** Gives the run's id. */
  add({ pipeline, trigger, scheduledFor }: RunCause): string {
    const id = randomUUID();
    this.#database
      .prepare(
        "INSERT INTO runs (id, pipeline, state, cause, scheduled_for, queued_at) VALUES (?, ?, 'queued', ?, ?, ?)",
      )
      .run(id, pipeline, trigger, scheduledFor, now());
    return id;
  }

  /** A server that rejoins a worker's run is told its log from the first line. */
  start(id: string): void {
    this.#database
      .prepare("UPDATE runs SET state = 'running', started_at = coalesce(started_at, ?) WHERE id = ?")
      .run(now(), id);
    this.#database.prepare('DELETE FROM run_log WHERE run = ?').run(id);
  }

  end(id: string, outcome: JobOutcome<PipelineFigures>): Run {
    const details = outcome.state === 'succeeded' ? outcome.result : { ...outcome.partial, error: outcome.error };
    this.#database
      .prepare('UPDATE runs SET state = ?, ended_at = ?, details = ? WHERE id = ?')
      .run(outcome.state, now(), JSON.stringify(details), id);
    const run = this.get(id);
    this.#database
      .prepare(
        `DELETE FROM runs WHERE id IS NOT ? AND number IN
          (SELECT number FROM runs WHERE pipeline = ? ORDER BY number DESC LIMIT -1 OFFSET ?)`,
      )
      .run(this.lastSuccess(run.pipeline)?.id ?? null, run.pipeline, this.#keep);
    return run;
  }

  appendLog(id: string, entries: readonly LogEntry[]): void {
    this.#database
      .prepare(
        `WITH last AS MATERIALIZED (SELECT coalesce(max(line), 0) AS line FROM run_log WHERE run = :id)
        INSERT INTO run_log SELECT :id, last.line + key + 1, value FROM last, json_each(:entries)`,
      )
      .run({ id, entries: JSON.stringify(entries) });
  }

  logAfter(id: string, after: number): LogPage {
    const { endedAt } = this.get(id);
    const entries = this.#database
      .prepare<[string, number, number], string>(
        'SELECT entry FROM run_log WHERE run = ? AND line > ? ORDER BY line LIMIT ?',
      )
      .pluck()
      .all(id, after, LOG_PAGE)
      .map((entry): LogEntry => JSON.parse(entry));
    return { entries, next: after + entries.length, isComplete: endedAt !== null && entries.length < LOG_PAGE };
  }

  #select(condition: string, values: readonly string[], limit: number): Run[] {
    return this.#database
      .prepare<unknown[], RunRow>(`SELECT ${COLUMNS} FROM runs WHERE ${condition} ORDER BY number DESC LIMIT ?`)
      .all(...values, limit)
      .map(({ details, ...run }) => ({ ...run, steps: [], notices: [], error: null, ...JSON.parse(details) }));
  }
}
