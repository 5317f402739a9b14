import {
  alreadyExists,
  commitInDoubt,
  publishSql,
  RunError,
  type Stage,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import { type Api, unlessNotFound } from '../api.ts';
import type { Column } from '../columns.ts';
import { checkSucceeded, ended, type Job, type JobReference, jobAt, newJobReference } from '../jobs.ts';
import { tableIdOf } from '../names.ts';
import { findTable, tableInSql } from '../tables.ts';
import { ResumableUpload } from './resumable-upload.ts';
import { TableStage } from './table-stage.ts';

/** WRITE_TRUNCATE would also drop the table's schema, constraints and policies. */
const DISPOSITIONS = { create: 'WRITE_EMPTY', append: 'WRITE_APPEND', replace: 'WRITE_TRUNCATE_DATA' };

interface Staged {
  readonly request: WriteRequest;
  readonly writeDisposition: string;
  readonly existing: readonly Column[] | undefined;
  readonly jobReference: JobReference;
  readonly stage: TableStage;
}

/** One load job, which BigQuery carries out whole or not at all. */
export class Load implements Transaction {
  readonly #api: Api;
  readonly #stop = new AbortController();
  #staged: Staged | undefined;
  #upload: ResumableUpload | undefined;

  constructor(api: Api) {
    this.#api = api;
  }

  async stage(request: WriteRequest): Promise<Stage> {
    const { mode, dataset, signal } = request;
    if (mode === 'upsert') {
      throw new RunError('UNSUPPORTED', "A BigQuery table can't be upserted into.", {
        hint: 'Use --mode append or replace, or copy to another table and MERGE from that.',
      });
    }
    const jobReference = await newJobReference(this.#api, signal);
    const table = await findTable(this.#api, dataset, signal);
    if (table && mode === 'create') throw alreadyExists();
    if (table && table.type !== 'TABLE')
      throw new RunError('UNSUPPORTED', `It can't be written, for it is of type ${table.type}.`);
    const existing = table?.schema?.fields?.length ? table.schema.fields : undefined;
    const stage = new TableStage(request, existing);
    this.#staged = { request, writeDisposition: DISPOSITIONS[mode], existing, jobReference, stage };
    return stage;
  }

  async prepare(): Promise<void> {
    if (!this.#staged) return;
    const { stage } = this.#staged;
    this.#upload = await ResumableUpload.start(this.#api, this.#jobFor(this.#staged), this.#stop.signal);
    await this.#upload.sendMost(stage.lines());
    stage.close();
  }

  async commit(): Promise<void> {
    if (!this.#staged) return;
    const { jobReference, request, writeDisposition } = this.#staged;
    await this.#checkUnchanged(this.#staged);
    publishSql('BigQuery', `/* Load job into ${tableInSql(this.#api, request.dataset)}, ${writeDisposition} */`);
    const inDoubt = (error: unknown): never => {
      throw commitInDoubt(error, `Look up the job ${jobReference.jobId} before you run again.`);
    };
    await this.#upload?.finish().catch(async (error) => {
      if (!(await jobAt(this.#api, jobReference).catch(unlessNotFound).catch(inDoubt))) throw error;
    });
    checkSucceeded(await ended(this.#api, jobReference).catch(inDoubt));
  }

  async abort(): Promise<void> {
    this.#stop.abort();
    this.#staged?.stage.close();
  }

  /** WRITE_EMPTY alone would take a table that has no rows, and other columns might round what was checked against these. */
  async #checkUnchanged({ request, existing }: Staged): Promise<void> {
    const table = await findTable(this.#api, request.dataset);
    if (table && request.mode === 'create') throw alreadyExists();
    if (JSON.stringify(table?.schema?.fields ?? []) === JSON.stringify(existing ?? [])) return;
    throw new RunError('CHANGED_MEANWHILE', 'The table was created, dropped or altered meanwhile.', {
      hint: 'Run again.',
    });
  }

  #jobFor({ request, writeDisposition, existing, jobReference, stage }: Staged): Job {
    const added = stage.newColumns;
    return {
      jobReference,
      configuration: {
        load: {
          destinationTable: {
            projectId: this.#api.project,
            datasetId: this.#api.dataset,
            tableId: tableIdOf(request.dataset),
          },
          sourceFormat: 'NEWLINE_DELIMITED_JSON',
          schema: { fields: [...(existing ?? []), ...added] },
          createDisposition: existing ? 'CREATE_NEVER' : 'CREATE_IF_NEEDED',
          writeDisposition,
          schemaUpdateOptions: existing && added.length > 0 ? ['ALLOW_FIELD_ADDITION'] : undefined,
        },
      },
    };
  }
}
