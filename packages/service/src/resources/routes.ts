import { parseLocation, RunError } from '@decant/core';
import { auditCharts } from '@decant/quality';
import { z } from 'zod';
import { HttpError, type Reply, type Request, type Route } from '../http/route.ts';
import { extractionName } from './archive.ts';
import type { CkanClient } from './ckan/client.ts';
import { checkCorrections, correctionsShape } from './corrections.ts';
import { Downloads, fileReply } from './downloads.ts';
import { DOWNLOAD_FORMATS } from './formats.ts';
import type { Remote } from './jobs/fetch-job.ts';
import { fileOf, type ResourceContext, type Resources } from './resources.ts';
import type { Resource, ResourceList } from './shapes.ts';

const listShape = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  before: z.coerce.number().int().optional(),
});
const uploadShape = z.strictObject({ name: z.string().default('') });
const remoteShape = z
  .strictObject({
    url: z.string().trim().max(8192).optional(),
    ckanResource: z
      .string()
      .regex(/^[\w-]{1,100}$/)
      .optional(),
    corrections: correctionsShape.default({}),
  })
  .refine(({ url, ckanResource }) => (url === undefined) !== (ckanResource === undefined), 'Give url or ckanResource');
const downloadShape = z.strictObject({
  format: z.enum(Object.keys(DOWNLOAD_FORMATS)).default('csv'),
  badRows: z.enum(['fail', 'skip']).default('fail'),
});

function accepted(resource: Resource): Reply {
  return { status: 202, headers: { location: `/api/resources/${resource.id}` }, json: resource };
}

/** The text is not repeated, since it may hold a password. */
function checkUrl({ url }: Remote): void {
  if (!URL.canParse(url) || !/^https?:\/\//i.test(url))
    throw new RunError('INVALID_OPTION', 'The URL must be valid, and begin with http:// or https://.');
  // This refuses a URL in which part of the password could pass for the host, which is shown and looked up.
  parseLocation(url);
}

export function resourceRoutes(context: ResourceContext, resources: Resources, ckan?: CkanClient): Route[] {
  const { store, archive, limits, jobs } = context;
  const downloads = new Downloads(context);

  function ready({ params }: Request): Resource {
    const resource = store.get(params.id);
    if (resource.state === 'ready') return resource;
    throw new RunError(
      'INVALID_STATE',
      resource.error ? `It failed: ${resource.error.message}` : 'It is not ready yet.',
    );
  }

  function list(request: Request): Reply {
    const { limit, before } = request.query(listShape);
    return { json: { ...store.list(limit, before), maxFileBytes: limits.maxFileBytes } satisfies ResourceList };
  }

  async function upload(request: Request): Promise<Reply> {
    const { name } = request.query(uploadShape);
    const { 'content-type': type = '', 'content-length': length = 0 } = request.headers;
    if (/^multipart\//i.test(type)) {
      throw new HttpError(415, 'UNSUPPORTED', 'The body must be the file itself, not a form.', {
        hint: 'With curl, use --data-binary @FILE.',
      });
    }
    jobs.checkRoom();
    // A larger one is refused as such when it is read.
    if (Number(length) <= limits.maxFileBytes) archive.checkRoom(Number(length));
    return accepted(await resources.upload(name, request.bytes(limits.maxFileBytes)));
  }

  function remoteInCkan(id: string, signal: AbortSignal): Promise<Remote> {
    if (ckan) return ckan.remoteOf(id, signal);
    throw new RunError('UNSUPPORTED', 'The service has no CKAN site.', { hint: 'Start it with --ckan.' });
  }

  async function fetch(request: Request): Promise<Reply> {
    const { url = '', ckanResource, corrections } = await request.json(remoteShape);
    checkCorrections(corrections);
    archive.checkRoom(1);
    const remote = ckanResource === undefined ? { url } : await remoteInCkan(ckanResource, request.signal);
    checkUrl(remote);
    return accepted(resources.fetch(remote, corrections, ckanResource));
  }

  async function correct(request: Request): Promise<Reply> {
    const corrections = await request.json(correctionsShape);
    checkCorrections(corrections);
    return accepted(resources.correct(request.params.id, corrections));
  }

  function remove({ params }: Request): Reply {
    resources.delete(params.id);
    return { json: { id: params.id } };
  }

  function extraction(request: Request): Reply {
    return fileReply(archive.pathOf(extractionName(ready(request).id)), 'application/json');
  }

  async function charts(request: Request): Promise<Reply> {
    const { audit } = await archive.extractionOf(ready(request).id);
    return { headers: { 'content-type': 'text/html; charset=utf-8' }, body: auditCharts(audit) };
  }

  function download(request: Request): Promise<Reply> {
    const { format, badRows } = request.query(downloadShape);
    return downloads.reply(ready(request), format, badRows === 'skip', request.signal);
  }

  function original({ params }: Request): Reply {
    const resource = store.get(params.id);
    return fileReply(archive.pathOf(fileOf(resource).hash), 'application/octet-stream', resource.name);
  }

  return [
    { method: 'GET', path: '/api/resources', handle: list },
    { method: 'POST', path: '/api/resources', handle: fetch },
    { method: 'POST', path: '/api/uploads', handle: upload },
    { method: 'GET', path: '/api/resources/:id', handle: ({ params }) => ({ json: store.get(params.id) }) },
    { method: 'DELETE', path: '/api/resources/:id', handle: remove },
    { method: 'PUT', path: '/api/resources/:id/corrections', handle: correct },
    { method: 'GET', path: '/api/resources/:id/extraction', handle: extraction },
    { method: 'GET', path: '/api/resources/:id/charts', handle: charts },
    { method: 'GET', path: '/api/resources/:id/download', handle: download },
    { method: 'GET', path: '/api/resources/:id/original', handle: original },
  ];
}
