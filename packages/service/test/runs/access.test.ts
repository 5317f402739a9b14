import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Access } from '../../src/http/access.ts';
import { launch, serveHere, site, until } from './site.ts';

const TOKEN = 'a-throwaway-token-for-tests';
const JSON_TYPE = { 'content-type': 'application/json' };

/** Unlike `fetch`, it sends any header. */
async function ask(url: string, path: string, headers = {}, body?: string) {
  const sent = request(url, { path, headers, method: body === undefined ? 'GET' : 'POST', agent: false }).end(body);
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

// The check alone, which opens no socket.
test('any address but loopback needs a token', () => {
  for (const host of ['0.0.0.0', '::', '', '192.0.2.1', 'example.test', '127.0.0.1.example.test']) {
    expect(() => new Access({ host })).toThrow('needs a token');
    expect(new Access({ host, token: TOKEN }).host).toBe(host);
  }
  for (const host of ['127.0.0.2', '::1', 'localhost']) expect(new Access({ host }).host).toBe(host);
  expect(new Access({}).host).toBe('127.0.0.1');
});

test.each([
  [{ allowHosts: ['data.example.test'] }, 'needs a token'],
  [{ allowHosts: ['https://data.example.test'], token: TOKEN }, 'not a host name'],
  [{ token: '' }, 'A token must have'],
  [{ timeZone: 'Mars/Olympus' }, 'not a time zone'],
  [{ concurrency: 0 }, 'concurrency must be a whole number from 1'],
  [{ jobSeconds: 1e10 }, 'jobSeconds must be'],
  [{ redis: 'localhost' }, 'must begin with redis://'],
])('%o is refused', async (options, message) => {
  await expect(serveHere(site({}).at(), options)).rejects.toThrow(message);
});

test('other hosts and other sites are refused', async () => {
  const { url, runs } = await serveHere(site({ a: {} }).at());
  const foreign = [
    { host: 'rebound.example.test' },
    { host: 'rebound.example.test', origin: 'http://rebound.example.test' },
    { host: '127.0.0.1@example.test' },
    { origin: 'http://example.test' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
    { 'sec-fetch-site': 'same-site' },
  ];
  for (const headers of foreign) {
    expect((await ask(url, '/api/pipelines', headers)).status).toBe(403);
    expect((await ask(url, '/api/pipelines/a/runs', headers, '')).status).toBe(403);
  }
  expect(await runs('a')).toEqual([]);
  const own = await ask(url, '/api/pipelines', { origin: url, 'sec-fetch-site': 'same-origin' });
  expect(own).toMatchObject({
    status: 200,
    headers: { 'x-content-type-options': 'nosniff', 'x-frame-options': 'DENY' },
  });
});

test('the token is taken as a header, or traded for a cookie', async () => {
  const { at } = site({});
  writeFileSync(at('token'), `${TOKEN}\n`);
  const { url } = await launch([
    'serve',
    at(),
    '--port',
    '0',
    '--token-file',
    at('token'),
    '--allow-host',
    'data.example.test',
  ]);
  const statusWith = async (headers: object) => (await ask(url, '/api/pipelines', headers)).status;
  expect(await statusWith({})).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${TOKEN}x` })).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${TOKEN}`, host: 'data.example.test' })).toBe(200);
  expect(await statusWith({ authorization: `Bearer ${TOKEN}`, host: 'other.example.test' })).toBe(403);

  expect((await ask(url, '/api/session', JSON_TYPE, '{"token":"wrong"}')).status).toBe(401);
  const [set] = (await ask(url, '/api/session', JSON_TYPE, JSON.stringify({ token: TOKEN }))).headers['set-cookie'];
  expect(set).toMatch(/HttpOnly; SameSite=Strict/);
  expect(set).not.toContain(TOKEN);
  const [cookie] = set.split(';');
  expect(await statusWith({ cookie: `other=1; ${cookie}` })).toBe(200);
  expect(await statusWith({ cookie: cookie.replace('=', '=9') })).toBe(401);
});

test('a bad request gets its own status, and starts nothing', async () => {
  const { url, runs } = await serveHere(site({ a: {} }).at());
  const large = JSON.stringify('x'.repeat(100_000));
  const cases: [number, string, object?, string?][] = [
    [400, '/api/pipelines/a/runs', JSON_TYPE, '{"variables":{"SOURCE":"env:HOME"}}'],
    [400, '/api/pipelines/a/runs?SOURCE=in.csv', {}, ''],
    [400, '/api/pipelines/a/runs', JSON_TYPE, '{'],
    [415, '/api/pipelines/a/runs', { 'content-type': 'text/plain' }, '{}'],
    [413, '/api/pipelines/a/runs', JSON_TYPE, large],
    [413, '/api/pipelines/a/runs', { ...JSON_TYPE, 'transfer-encoding': 'chunked' }, large],
    [404, '/api/pipelines/%25/runs', {}, ''],
    [404, '/api/pipelines/..%2Fa/runs', {}, ''],
    [404, '/api/pipelines/step.mjs/runs', {}, ''],
    [400, '/api/pipelines/a/runs?limit=-1'],
    [400, '/api/pipelines/%E0'],
    [404, '/api/runs/none'],
    [404, '/api/none'],
    [405, '/api/pipelines', {}, ''],
  ];
  for (const [status, path, headers, body] of cases) {
    const answer = await ask(url, path, headers, body);
    expect([path, answer.status]).toEqual([path, status]);
    expect(JSON.parse(answer.text).error.message).toMatch(/\.$/);
  }
  expect(await runs('a')).toEqual([]);
});

test('keeps a silent connection open while its download is being converted', async () => {
  const api = await serveHere(site({}).at());
  const { id } = await (await fetch(`${api.url}/api/uploads?name=a.csv`, { method: 'POST', body: 'n\n1\n' })).json();
  await until(async () => expect((await api.get(`resources/${id}`)).state).toBe('ready'));
  // As if two minutes had passed since the request came.
  const fallSilent = ({ socket }) => setImmediate(() => socket.emit('timeout'));
  subscribe('http.server.request.start', fallSilent);
  onTestFinished(() => void unsubscribe('http.server.request.start', fallSilent));
  expect(await (await fetch(`${api.url}/api/resources/${id}/download?format=ndjson`)).text()).toBe('{"n":1}\n');
  const stalled = new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from('n\n')) });
  await expect(fetch(`${api.url}/api/uploads`, { method: 'POST', body: stalled, duplex: 'half' })).rejects.toThrow();
});
