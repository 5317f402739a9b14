import { randomUUID } from 'node:crypto';
import { RunError } from '@decant/core';
import type { ServiceContext } from '../features.ts';
import type { JobError, JobKind, JobOutcome } from '../queue/job.ts';
import { fromJobError, toJobError } from '../queue/job-error.ts';
import type { NewJob } from '../queue/jobs.ts';
import { withApiAdvice } from './advice.ts';
import { type Archive, extractionName } from './archive.ts';
import { cleanName } from './file-name.ts';
import { type Extracted, extractJob } from './jobs/extract-job.ts';
import { type Fetched, fetchJob, type Remote } from './jobs/fetch-job.ts';
import type { Reading } from './jobs/open-file.ts';
import type { Limits } from './options.ts';
import { seal } from './seal.ts';
import type { ArchivedFile, Corrections, Resource } from './shapes.ts';
import type { ResourceStore } from './store.ts';

/** What the parts of the resource worker share. */
export interface ResourceContext extends ServiceContext {
  readonly store: ResourceStore;
  readonly archive: Archive;
  readonly limits: Limits;
  readonly key: { readonly path: string; readonly bytes: Buffer };
}

export function fileOf({ file }: Resource): ArchivedFile {
  if (file) return file;
  throw new RunError('INVALID_STATE', 'Its file has not been fetched.');
}

export function readingOf(resource: Resource, { maxUnpackedBytes }: Limits): Reading {
  const { mediaType, charset } = fileOf(resource);
  return { name: resource.name, mediaType, charset, corrections: resource.corrections, maxUnpackedBytes };
}

function newResource(facts: Pick<Resource, 'name'> & Partial<Resource>): Resource {
  const blanks = { corrections: {}, revision: 0, host: null, file: null, outline: null, error: null, ckan: null };
  return { id: randomUUID(), createdAt: new Date().toISOString(), state: 'queued', ...blanks, ...facts };
}

/** Takes each resource from its upload or its URL to its extraction. Every step is a job that outlasts a crash. */
export class Resources {
  readonly #context: ResourceContext;

  constructor(context: ResourceContext, onReady: () => void) {
    this.#context = context;
    const { jobs, store } = context;
    jobs.listen(fetchJob, {
      ended: this.#onEnd((resource, fetched, output) => this.#fetched(resource, fetched, output)),
    });
    jobs.listen(extractJob, {
      started({ id }) {
        const resource = store.waitingFor(id);
        if (resource) store.put({ ...resource, state: 'extracting' }, id);
      },
      ended: this.#onEnd((resource, extracted, output) => {
        this.#extracted(resource, extracted, output);
        onReady();
      }),
    });
  }

  upload(name: string, chunks: AsyncIterable<Uint8Array>): Promise<Resource> {
    return this.#context.archive.receive(chunks, (saved) => {
      try {
        return this.#extract(newResource({ name: cleanName(name), file: { ...saved, notices: [] } }));
      } finally {
        this.#dropIfUnused(saved.hash);
      }
    });
  }

  fetch(remote: Remote, corrections: Corrections, ckanResource?: string): Resource {
    const { key, limits, options } = this.#context;
    const { host } = new URL(remote.url);
    const ckan = ckanResource === undefined ? null : ({ resource: ckanResource, state: 'pending' } as const);
    const payload = {
      host,
      sealedRemote: seal(JSON.stringify(remote), key.bytes),
      allowAddresses: [...(options.allowAddresses ?? [])],
      maxFileBytes: limits.maxFileBytes,
    };
    const resource = newResource({ name: host, host, state: 'fetching', corrections, ckan });
    return this.#queue(resource, fetchJob, { payload, input: key.path, staysLocal: true });
  }

  /** Replaces its corrections, and extracts again. */
  correct(id: string, corrections: Corrections): Resource {
    const { store, jobs, archive } = this.#context;
    const { ckan, ...resource } = store.get(id);
    const earlierJob = store.jobOf(id);
    const queued = this.#extract({
      ...resource,
      corrections,
      revision: resource.revision + 1,
      ckan: ckan && { resource: ckan.resource, state: 'pending' },
    });
    if (earlierJob) jobs.cancel(earlierJob);
    archive.remove(extractionName(id));
    return queued;
  }

  delete(id: string): void {
    const { store, jobs, archive } = this.#context;
    const { file } = store.get(id);
    const job = store.jobOf(id);
    store.delete(id);
    if (job) jobs.cancel(job);
    archive.remove(extractionName(id));
    if (file) this.#dropIfUnused(file.hash);
  }

  #extract(resource: Resource, isSequel = false): Resource {
    const { archive, limits } = this.#context;
    const { hash, notices } = fileOf(resource);
    return this.#queue({ ...resource, state: 'queued', error: null }, extractJob, {
      payload: { ...readingOf(resource, limits), notices: [...notices] },
      input: archive.pathOf(hash),
      isSequel,
    });
  }

  #queue<Payload>(resource: Resource, kind: JobKind<Payload>, job: Omit<NewJob<Payload>, 'id'>): Resource {
    const { state, jobs, store } = this.#context;
    const id = randomUUID();
    return state.atomically(() => {
      jobs.add(kind, { ...job, id });
      return store.put(resource, id);
    });
  }

  /** Whatever goes wrong, even in `record`, fails that resource alone. */
  #onEnd<Result>(
    record: (resource: Resource, result: Result, output: string) => void,
  ): (job: { id: string }, outcome: JobOutcome<Result>, output?: string) => void {
    const { store } = this.#context;
    return ({ id }, outcome, output = '') => {
      const resource = store.waitingFor(id);
      if (!resource) return;
      if (outcome.state !== 'succeeded') return this.#fail(resource, outcome.error);
      try {
        record(resource, outcome.result, output);
      } catch (error) {
        this.#fail(store.get(resource.id), toJobError(error));
      }
    };
  }

  #fetched(resource: Resource, fetched: Fetched, output: string): void {
    const { archive, store } = this.#context;
    archive.keep(output, fetched.file.hash);
    this.#extract(store.put({ ...resource, ...fetched }), true);
  }

  #extracted(resource: Resource, { outline, error }: Extracted, output: string): void {
    const { archive, store } = this.#context;
    store.put({ ...resource, outline, state: 'ready' });
    if (error) throw fromJobError(error);
    archive.replace(output, extractionName(resource.id));
  }

  #fail(resource: Resource, error: JobError): void {
    this.#context.store.put({ ...resource, state: 'failed', error: withApiAdvice(error) });
    this.#context.log('info', `Resource ${resource.id} failed: ${error.code}`);
  }

  #dropIfUnused(hash: string): void {
    if (!this.#context.store.refersTo(hash)) this.#context.archive.remove(hash);
  }
}
