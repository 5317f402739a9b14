import { randomUUID } from 'node:crypto';
import { createReadStream, fstatSync, openSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { stemOf } from '@decant/io';
import { HttpError, type Reply } from '../http/route.ts';
import type { JobOutcome } from '../queue/job.ts';
import { fromJobError } from '../queue/job-error.ts';
import { withApiAdvice } from './advice.ts';
import { attachment } from './file-name.ts';
import { DOWNLOAD_FORMATS } from './formats.ts';
import { convertJob } from './jobs/convert-job.ts';
import { fileOf, type ResourceContext, readingOf } from './resources.ts';
import type { Resource } from './shapes.ts';

/** The file is opened at once, so it can be removed while it is sent. With its length stated, a break always shows. */
export function fileReply(path: string, mediaType: string, name?: string): Reply {
  const fd = openSync(path, 'r');
  const headers = {
    'content-type': mediaType,
    'content-length': fstatSync(fd).size,
    ...(name !== undefined && { 'content-disposition': attachment(name) }),
  };
  return { headers, write: (to) => pipeline(createReadStream(path, { fd }), to) };
}

/** Converts to a temporary file, in a job. So a row that fails is an error with its line, never half a download. */
export class Downloads {
  readonly #context: ResourceContext;
  readonly #waiting = new Map<string, (outcome: JobOutcome, output?: string) => void>();

  constructor(context: ResourceContext) {
    this.#context = context;
    context.jobs.listen(convertJob, {
      ended: ({ id }, outcome, output) => this.#waiting.get(id)?.(outcome, output),
    });
  }

  /** `resource` must be ready. */
  async reply(resource: Resource, format: string, skipsBadRows: boolean, signal: AbortSignal): Promise<Reply> {
    const { jobs, archive, limits } = this.#context;
    const dataset = resource.outline?.dataset;
    const { extension, mediaType } = DOWNLOAD_FORMATS[format];
    const id = randomUUID();
    const reading = readingOf({ ...resource, corrections: { ...resource.corrections, dataset } }, limits);
    const payload = { ...reading, to: format, skipsBadRows };
    const unwanted = AbortSignal.any([signal, this.#context.signal]);
    try {
      return await new Promise((resolve, reject) => {
        unwanted.onabort = () => {
          jobs.cancel(id);
          reject(new HttpError(503, 'ABORTED', 'The server is stopping.'));
        };
        this.#waiting.set(id, (outcome, output = '') => {
          try {
            if (outcome.state !== 'succeeded') throw fromJobError(withApiAdvice(outcome.error));
            resolve(fileReply(output, mediaType, `${stemOf(resource.name)}.${extension}`));
          } catch (error) {
            reject(error);
          }
        });
        jobs.add(convertJob, { id, payload, input: archive.pathOf(fileOf(resource).hash), staysLocal: true });
      });
    } finally {
      this.#waiting.delete(id);
      unwanted.onabort = null;
    }
  }
}
