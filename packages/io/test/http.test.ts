import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { copy, describe, fromRecords, preview, source } from 'decant';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { collect, decant, readAll } from '../../../test/helpers.ts';
import { openZip, ZipWriter } from '../src/index.ts';
import { openUrl } from '../src/remote/http/open-url.ts';

const IDS = Array.from({ length: 5000 }, (_, id) => id);
const CSV = Buffer.from(`id\n${IDS.join('\n')}\n`);

beforeEach(() => {
  vi.stubEnv('DECANT_RETRY_PAUSE', '0.001');
  vi.stubEnv('DECANT_TIMEOUT', '');
});

async function serve(answer: (response: ServerResponse, request: IncomingMessage, count: number) => unknown) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => answer(response, request, requests.push(request)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}/data.csv`, requests };
}

/** Answers as a file server does, and breaks the line after `cutAfter` bytes. */
function sendFile(response: ServerResponse, file: Buffer, { etag = '', cutAfter = Number.POSITIVE_INFINITY } = {}) {
  const { range = '', 'if-range': condition } = response.req.headers;
  const [, first, last] = (etag && condition === etag && /(\d+)-(\d*)/.exec(range)) || [];
  const [start, end] = [Number(first ?? 0), last ? Number(last) + 1 : file.length];
  response.writeHead(first ? 206 : 200, {
    'content-length': end - start,
    ...(etag && { etag, 'accept-ranges': 'bytes' }),
    ...(first && { 'content-range': `bytes ${start}-${end - 1}/${file.length}` }),
  });
  if (start + cutAfter >= end) response.end(file.subarray(start, end));
  else response.write(file.subarray(start, start + cutAfter), () => response.socket?.end());
}

function sendEndless(response: ServerResponse) {
  const more = () => response.write('1,abcdefghijklmnopqrstuvwxyz\n'.repeat(5000), (error) => error || more());
  response.write('id,text\n', more);
}

test('one request serves every reading of a source', async () => {
  const { url, requests } = await serve((response, _, count) => response.end(`id\n${count}\n`));
  const input = source(url);
  expect([await collect(input.rows()), await collect(input.rows())]).toEqual([[[1]], [[1]]]);
  expect(requests).toHaveLength(1);
  expect((await describe(url)).rowCount).toBe(1);
});

test.each([
  ['the name', '/a.tsv?x=1.json', {}, 'a\tb\n1\t2\n', 'tsv'],
  ['the media type', '/get', { 'content-type': 'Text/Tab-Separated-Values; q=1' }, 'a\tb\n1\t2\n', 'tsv'],
  [
    'the suggested name',
    '/get.php',
    { 'content-disposition': 'attachment; filename="a b.tsv"' },
    'a\tb\n1\t2\n',
    'tsv',
  ],
  ['the content', '/', { 'content-type': 'text/plain' }, '[{"a":1,"b":2}]', 'json'],
  ['a gzipped body', '/a.csv', { 'content-encoding': 'gzip' }, gzipSync('a,b\n1,2\n'), 'csv'],
])('finds the format from %s', async (_, path, headers, body, format) => {
  const { host } = await serve((response) => response.writeHead(200, headers).end(body));
  expect(await readAll(`http://${host}${path}`)).toMatchObject({ rows: [[1, 2]], facts: { format } });
});

test('decodes by the charset that the server names', async () => {
  const { url } = await serve((response) =>
    response.setHeader('content-type', 'text/csv; charset="ISO-8859-1"').end(Buffer.from('name\nZoë\n', 'latin1')),
  );
  expect((await readAll(url)).rows).toEqual([['Zoë']]);
});

test('refuses a login page in place of the file', async () => {
  const { url } = await serve((response) =>
    response.setHeader('content-type', 'text/html').end('<!doctype html><table><tr><td>Sign in</table>'),
  );
  await expect(readAll(url)).rejects.toThrow('a web page in place of the csv file');
});

test('a password follows a redirect within its origin, and no further', async () => {
  const other = await serve((response) => response.end(CSV));
  const own = await serve((response, _, count) =>
    response.writeHead(302, { location: count === 1 ? '/b' : other.url }).end(),
  );
  expect((await readAll(`http://ann:p%40ss@${own.host}/a`)).rows).toHaveLength(IDS.length);
  const basic = `Basic ${btoa('ann:p@ss')}`;
  expect([...own.requests, ...other.requests].map(({ headers }) => headers.authorization)).toEqual([
    basic,
    basic,
    undefined,
  ]);
});

test.each([
  ['/again', 'more than 10 times'],
  ['file:///data.csv', 'other than http(s)'],
])('refuses a redirect to %s', async (location, message) => {
  const { url } = await serve((response) => response.writeHead(301, { location }).end());
  await expect(readAll(url)).rejects.toThrow(message);
});

test.each([
  [404, 'NOT_FOUND', 1],
  [403, 'CONNECTION_FAILED', 1],
  [206, 'CONNECTION_FAILED', 1],
  [503, 'CONNECTION_FAILED', 4],
])('reports %i with no secret', async (status, code, attempts) => {
  const { host, requests } = await serve((response, { url }) => response.writeHead(status, url).end(url));
  const error = await readAll(`http://ann:hunter2@${host}/a.csv?X-Amz-Signature=hunter2`).catch((error) => error);
  expect(error).toMatchObject({ code, message: expect.stringContaining(String(status)) });
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  expect(requests).toHaveLength(attempts);
});

test('tries again after a busy server, a dropped line and silence', async () => {
  vi.stubEnv('DECANT_TIMEOUT', '0.5');
  const { url } = await serve((response, _, count) => {
    if (count === 1) response.writeHead(429, { 'retry-after': '0' }).end();
    if (count === 2) response.destroy();
    if (count > 3) response.end(CSV);
  });
  expect((await readAll(url)).rows.flat()).toEqual(IDS);
});

test('a body that stalls is an error', async () => {
  vi.stubEnv('DECANT_TIMEOUT', '0.1');
  const { url } = await serve((response) => response.write('id\n1\n'));
  await expect(readAll(url)).rejects.toThrow('DECANT_TIMEOUT');
});

test('resumes by range for as long as it gets further', async () => {
  const { url, requests } = await serve((response) => sendFile(response, CSV, { etag: '"a"', cutAfter: 4000 }));
  expect((await readAll(url)).rows.flat()).toEqual(IDS);
  expect(requests.map(({ headers }) => headers.range).slice(0, 3)).toEqual([undefined, 'bytes=4000-', 'bytes=8000-']);
});

test('with no ETag, resumes by comparing what it already has', async () => {
  const { url } = await serve((response, _, count) => sendFile(response, CSV, count === 1 ? { cutAfter: 4000 } : {}));
  expect((await readAll(url)).rows.flat()).toEqual(IDS);
});

test.each([true, false])('never joins two versions of a file (ETag: %s)', async (hasTag) => {
  const changed = Buffer.from(String(CSV).replace('\n7\n', '\n8\n'));
  const { url } = await serve((response, _, count) =>
    sendFile(response, count === 1 ? CSV : changed, { etag: hasTag ? `"${count}"` : '', cutAfter: count * 4000 }),
  );
  await expect(readAll(url)).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
});

test.each([
  ['a length', (response: ServerResponse) => sendFile(response, CSV, { cutAfter: 4000 })],
  ['chunks', (response: ServerResponse) => response.write('id\n1\n', () => response.socket?.end())],
])('a body with %s that is always cut off is an error', async (_, answer) => {
  await expect(readAll((await serve(answer)).url)).rejects.toThrow('cut off');
});

test('says so when the end of a body is not marked', async () => {
  const { url } = await serve((response) => response.socket?.end('HTTP/1.0 200 OK\r\n\r\nid\n1\n'));
  expect(await readAll(url)).toMatchObject({ rows: [[1]], codes: ['LENGTH_UNKNOWN'] });
});

test('a preview of an endless file ends, and hangs up', async () => {
  const { url, requests } = await serve(sendEndless);
  expect((await preview(url, { rows: 2 })).rows).toHaveLength(2);
  await expect.poll(() => requests.map(({ socket }) => socket.destroyed)).toEqual([true]);
  expect(await decant(['preview', url])).toMatchObject({ code: 0, stdout: expect.stringContaining('abcdef') });
});

test('an abort hangs up on a silent server', async () => {
  const stop = new AbortController();
  const { url, requests } = await serve((response) => response.write(CSV, () => setTimeout(() => stop.abort(), 200)));
  await expect(describe(url, { signal: stop.signal })).rejects.toMatchObject({ code: 'ABORTED' });
  await expect.poll(() => requests.map(({ socket }) => socket.destroyed)).toEqual([true]);
});

test('gives any range, and asks for a distant one by itself', async () => {
  const file = Buffer.from(Uint32Array.from({ length: 3 << 20 }, (_, index) => index).buffer);
  const { url, requests } = await serve((response) => sendFile(response, file, { etag: '"a"' }));
  const { download } = await openUrl(new URL(url));
  for (const [start, end] of [
    [11_000_000, 11_000_100],
    [0, file.length],
    [9_500_001, 11_000_000],
    [1_500_001, 1_600_000],
  ]) {
    expect(Buffer.concat(await collect(download.chunks(start, end))).equals(file.subarray(start, end))).toBe(true);
  }
  expect(requests.map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=11000000-11000099']);
});

test("a zip's directory takes a few requests, however many files it lists", async () => {
  const chunks: Uint8Array[] = [];
  const zip = await ZipWriter.open({ write: async (bytes) => void chunks.push(bytes) });
  for (let index = 0; index < 100; index++) await zip.add(`${index}.bin`, [Buffer.alloc(60_000)], 0);
  await zip.finish();
  const { url, requests } = await serve((response) => sendFile(response, Buffer.concat(chunks), { etag: '"1"' }));
  const { download } = await openUrl(new URL(url));
  onTestFinished(() => download.hangUp());
  expect((await openZip(download)).names).toHaveLength(100);
  expect(requests).toHaveLength(2);
});

test('is not a target', async () => {
  const { url } = await serve((response) => response.end(CSV));
  await expect(copy(fromRecords([{ id: 1 }]), url)).rejects.toThrow('read, but not written');
});
