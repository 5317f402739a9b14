import { writeFile } from 'node:fs/promises';
import { serialize } from 'node:v8';
import {
  inDataset,
  type Notice,
  Pins,
  type RawBatch,
  Reading,
  SourceStream,
  singleTableEndpoint,
  type Table,
  Typing,
} from '@decant/core';
import { auditPartition } from '@decant/quality';
import type { JobContext, JobKind } from '../queue/job.ts';
import { toJobError } from '../queue/job-error.ts';
import { withPart } from './open-part.ts';
import { stagePart } from './stage-part.ts';
import { type Report, type Task, taskSchema } from './task.ts';

async function perform(task: Task, table: Table, context: JobContext): Promise<Pick<Report, 'firstBadRow'>> {
  const { signal, output } = context;
  const { dataset: _, ...options } = task.reading;
  if (task.work === 'survey') {
    const reading = new Reading(table, options, task.label);
    const survey = reading.newSurvey(await Pins.from(options));
    const firstBadRow = await reading.scan(survey, { signal });
    await writeFile(output, serialize(survey.state()));
    return { firstBadRow: firstBadRow && toJobError(firstBadRow) };
  }
  const findings = { typing: new Typing(task.typing.verdicts, task.typing.surveyed, options.select, []) };
  const endpoint = singleTableEndpoint(task.label, { read: async () => ({ ...table, findings }) });
  const source = new SourceStream(endpoint, options);
  if (task.work === 'copy') await stagePart(source, task.load, context);
  else await writeFile(output, await auditPartition(source, {}, { signal }));
  return {};
}

/** Surveys, audits or stages one part of a source. */
export const partJob: JobKind<Task, Report> = {
  name: 'part',
  payload: taskSchema,
  isRepeatable: true,
  async run(task, context) {
    const notices: Notice[] = [];
    const request = { ...task.reading, signal: context.signal, notify: (notice: Notice) => void notices.push(notice) };
    let rowCount = 0;
    async function* counted(table: Table): AsyncGenerator<RawBatch> {
      for await (const batch of table.batches()) {
        rowCount += batch.positions.length;
        yield batch;
      }
    }
    try {
      const found = await withPart(task.part, request, context, (table) =>
        perform(task, { ...table, batches: () => counted(table) }, context),
      );
      return { ...found, rowCount, notices };
    } catch (error) {
      throw inDataset(error, task.label);
    }
  },
};
