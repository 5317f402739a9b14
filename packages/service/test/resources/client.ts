import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { BINARY, scratch } from '../../../../test/helpers.ts';

export const PATIENCE = { timeout: 50_000, interval: 25 };

/** Runs the built command line until the test ends. */
export function launch(args: string[], env = {}) {
  const child = spawn(process.execPath, [BINARY, ...args], {
    env: { ...process.env, DECANT_RETRY_PAUSE: '0.01', ...env },
  });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    await exited;
  };
  onTestFinished(() => kill());
  return { kill, output: () => output };
}

export async function startService(flags: string[] = [], { folder = scratch()(), env = {} } = {}) {
  const server = launch(['serve', folder, '--port', '0', ...flags], env);
  const url = await vi.waitFor(() => {
    expect(server.output()).toMatch(/Serving at \S+\n/);
    return /Serving at (\S+)/.exec(server.output())[1];
  }, PATIENCE);
  const state = join(folder, '.decant');
  const raw = (path: string, init?: RequestInit) => fetch(`${url}/api/${path}`, init);
  const answer = async (response: Response) => ({ status: response.status, ...(await response.json()) });
  const send = async (method: string, path: string, body?: object) =>
    answer(await raw(path, { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }));
  const get = (path: string) => send('GET', path);
  const queueUpload = async (name: string, body) =>
    answer(await raw(`uploads?name=${encodeURIComponent(name)}`, { method: 'POST', body, duplex: 'half' }));
  const settled = (queued) => {
    expect(queued).toMatchObject({ status: 202 });
    return vi.waitFor(async () => {
      const resource = await get(`resources/${queued.id}`);
      expect(['ready', 'failed']).toContain(resource.state);
      return resource;
    }, PATIENCE);
  };
  return {
    ...server,
    url,
    folder,
    raw,
    send,
    get,
    queueUpload,
    settled,
    upload: async (name: string, body) => settled(await queueUpload(name, body)),
    fetch: async (body: object) => settled(await send('POST', 'resources', body)),
    correct: async ({ id }, body: object) => settled(await send('PUT', `resources/${id}/corrections`, body)),
    extraction: ({ id }) => get(`resources/${id}/extraction`),
    download: ({ id }, query: string) => raw(`resources/${id}/download?${query}`),
    archived: () => readdirSync(join(state, 'archive')).sort(),
    /** Every byte of the state folder, to search for secrets. */
    stored: () =>
      readdirSync(state, { recursive: true, withFileTypes: true })
        .flatMap((entry) => (entry.isFile() ? [readFileSync(join(entry.parentPath, entry.name), 'latin1')] : []))
        .join('\n'),
  };
}

/** A web server on loopback, which notes what it is asked. */
export async function startSite(listener: RequestListener, host = '127.0.0.1') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    listener(request, response);
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { port, requests, url: `http://${host}:${port}` };
}
