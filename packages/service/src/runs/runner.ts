import { quote } from '@decant/core';
import type { Database } from 'better-sqlite3';
import type { ServiceContext } from '../features.ts';
import { HttpError } from '../http/route.ts';
import { cancelled, type Ending, failed } from '../queue/endings.ts';
import type { JobOutcome } from '../queue/job.ts';
import type { History, RunCause } from './history.ts';
import { type PipelineFigures, pipelineJob } from './pipeline-job.ts';
import type { Run } from './shapes.ts';
import type { Spec, Specs } from './specs.ts';

function invalid({ mistakes }: Spec): HttpError {
  const told = mistakes.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return new HttpError(409, 'INVALID_OPTION', `The spec has mistakes. ${told.join(' ')}`);
}

/** Starts runs. One that a schedule or a dependency calls for is owed until nothing that it needs is under way. */
export class Runner {
  readonly #context: ServiceContext;
  readonly #database: Database;
  readonly #specs: Specs;
  readonly #history: History;

  constructor(context: ServiceContext, specs: Specs, history: History) {
    this.#context = context;
    this.#database = context.state.database;
    this.#specs = specs;
    this.#history = history;
    context.jobs.listen(pipelineJob, {
      started: ({ id, payload }) => {
        history.start(id);
        context.log('info', `Running ${payload.pipeline}.`);
      },
      logged: ({ id }, entries) => history.appendLog(id, entries),
      ended: ({ id }, outcome) => this.#end(id, outcome),
    });
  }

  runNow(spec: Spec): Run {
    if (spec.mistakes.length > 0) throw invalid(spec);
    if (this.#history.isActive(spec.id))
      throw new HttpError(409, 'INVALID_STATE', `${quote(spec.id)} is queued or running already.`);
    const cause = { pipeline: spec.id, trigger: 'manual', scheduledFor: null } as const;
    return this.#history.get(this.#context.state.atomically(() => this.#queue(spec, cause)));
  }

  /** Several calls before it starts make one run. */
  owe({ pipeline, trigger, scheduledFor }: RunCause): void {
    this.#database
      .prepare(
        `INSERT INTO owed_runs VALUES (?, ?, ?) ON CONFLICT DO UPDATE
        SET cause = excluded.cause, scheduled_for = excluded.scheduled_for WHERE scheduled_for IS NULL`,
      )
      .run(pipeline, trigger, scheduledFor);
  }

  startOwed(): void {
    const owed = this.#database
      .prepare<[], RunCause>(
        'SELECT pipeline, cause AS "trigger", scheduled_for AS scheduledFor FROM owed_runs ORDER BY rowid',
      )
      .all();
    for (const cause of owed) {
      const spec = this.#specs.find(cause.pipeline);
      if (spec ? this.#mustWait(spec) : this.#specs.isInDoubt(cause.pipeline)) continue;
      try {
        this.#context.state.atomically(() => this.#settle(spec, cause));
      } catch (error) {
        // With a full queue it stays owed.
        if (!(error instanceof HttpError)) throw error;
      }
    }
  }

  #mustWait(spec: Spec): boolean {
    if (this.#history.isActive(spec.id)) return true;
    const isOwed = this.#database.prepare('SELECT 1 FROM owed_runs WHERE pipeline = ?');
    const isUnderWay = (id: string): boolean => this.#history.isActive(id) || isOwed.get(id) !== undefined;
    return spec.mistakes.length === 0 && [...this.#specs.ancestorsOf(spec)].some(isUnderWay);
  }

  #settle(spec: Spec | undefined, cause: RunCause): void {
    this.#database.prepare('DELETE FROM owed_runs WHERE pipeline = ?').run(cause.pipeline);
    if (!spec) return;
    const refusal = this.#refusalOf(spec);
    if (refusal) this.#end(this.#history.add(cause), refusal);
    else this.#queue(spec, cause);
  }

  #refusalOf(spec: Spec): Ending | undefined {
    if (spec.mistakes.length > 0) return failed(invalid(spec));
    const broken = spec.dependencies.find((id) => (this.#history.latest(id)?.state ?? 'succeeded') !== 'succeeded');
    return broken === undefined
      ? undefined
      : cancelled(`It was skipped, because the last run of ${broken} did not succeed.`);
  }

  #queue({ id: pipeline, digest }: Spec, cause: RunCause): string {
    const id = this.#history.add(cause);
    this.#context.jobs.add(pipelineJob, { id, payload: { pipeline, digest } });
    return id;
  }

  #end(id: string, outcome: JobOutcome<PipelineFigures>): void {
    const { pipeline, state, error } = this.#history.end(id, outcome);
    this.#context.log(error ? 'error' : 'info', `${pipeline}: ${state}. ${error?.message ?? ''}`.trim());
    for (const dependent of error ? [] : this.#specs.all) {
      if (dependent.dependencies.includes(pipeline))
        this.owe({ pipeline: dependent.id, trigger: 'dependency', scheduledFor: null });
    }
  }
}
