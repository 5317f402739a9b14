import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { copy, Decimal, httpJson } from 'decant';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

beforeEach(() => void vi.stubEnv('DECANT_RETRY_PAUSE', '0.001'));

/** What the handler returns is sent as JSON, unless it is text, or nothing. */
async function serve(handle: (query: URLSearchParams, response: ServerResponse, path: string) => unknown) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const { searchParams, pathname } = new URL(request.url ?? '', 'http://localhost');
    const body = handle(searchParams, response, pathname);
    if (body !== undefined) response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const ITEMS = [1, 2, 3, 4, 5].map((id) => ({ id }));
const from = (start: number | string | null) => ITEMS.slice(Number(start), Number(start) + 2);
const after = (start: string | null) => (Number(start) < 3 ? Number(start) + 2 : null);
const idsOf = async (...parameters: Parameters<typeof httpJson>) =>
  (await readAll(httpJson(...parameters))).rows.flat();

test('follows Link headers by default, and names a table after the path', async () => {
  const { url, requests } = await serve((query, response) => {
    const next = after(query.get('at'));
    const links = [`<?at=0>; title="a, b"; rel=first`, next && `<?at=${next}&f=a,b>; rel="prefetch next"`];
    response.setHeader('link', links.filter(Boolean).join(', '));
    return from(query.get('at'));
  });
  const database = scratch()('out.db');
  await copy(httpJson(`${url}/v1/users`), database);
  expect((await readAll(`${database}#users`)).rows.flat()).toEqual([1, 2, 3, 4, 5]);
  expect(requests).toHaveLength(3);
});

test.each([
  [
    { next: '@odata.nextLink' },
    (q) => [q.get('at'), { '@odata.nextLink': after(q.get('at')) && `?k=1&at=${after(q.get('at'))}` }],
  ],
  [{ cursor: 'meta.next', parameter: 'c' }, (q) => [q.get('c'), { meta: { next: after(q.get('c')) } }]],
  [{ page: 'p' }, (q) => [(q.get('p') - 1) * 2]],
  [{ offset: 'o' }, (q) => [q.get('o')]],
  [
    ({ body, records }) => body.more && `?k=1&after=${records.at(-1).id}`,
    (q) => [q.get('after'), { more: !!after(q.get('after')) }],
  ],
])('pages by %o, and keeps the other parameters', async (paging, answer) => {
  const { url, requests } = await serve((query) => {
    const [start, rest] = answer(query);
    return { data: { items: from(start) }, ...rest };
  });
  expect(await idsOf(`${url}?k=1`, { records: 'data.items', paging })).toEqual([1, 2, 3, 4, 5]);
  expect(requests.every((request) => request.url?.includes('k=1'))).toBe(true);
});

test('keeps every digit, in records and in cursors, and unites the fields of all pages', async () => {
  const { url } = await serve((query) =>
    query.get('c') === '9007199254740993'
      ? '{"rows":[{"id":2,"at":{"price":0.12345678901234567891}}]}'
      : '{"rows":[{"id":9007199254740993}],"c":9007199254740993}',
  );
  const { names, rows } = await readAll(
    httpJson(url, { records: 'rows', expand: true, paging: { cursor: 'c', parameter: 'c' } }),
  );
  expect(names).toEqual(['id', 'at.price']);
  expect(rows).toEqual([
    [9007199254740993n, null],
    [2, new Decimal('0.12345678901234567891')],
  ]);
});

test.each(['page', 'redirect'])('no header or password follows a %s to another origin', async (way) => {
  const other = await serve((_, response, path) => {
    if (path === '/') response.setHeader('link', '</more>; rel=next');
    return from(0);
  });
  const home = await serve((_, response) => {
    if (way === 'redirect') return void response.writeHead(302, { location: other.url }).end();
    response.setHeader('link', `<${other.url}>; rel=next`);
    return from(0);
  });
  await idsOf(home.url.replace('//', '//ann:secret@'), { headers: { 'X-Api-Key': 'secret' } });
  expect(home.requests[0].headers).toMatchObject({ 'x-api-key': 'secret', authorization: expect.any(String) });
  expect(other.requests.map(({ headers }) => headers['x-api-key'] ?? headers.authorization)).toEqual([
    undefined,
    undefined,
  ]);
});

test('asks again after a passing failure or a cut, and gives each record once', async () => {
  const { url, requests } = await serve((_, response) => {
    if (requests.length === 1) response.writeHead(429, { 'retry-after': '0' }).end();
    else if (requests.length === 2) response.write('[{"id":1},', () => response.destroy());
    else response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(from(0))));
  });
  expect(await idsOf(url)).toEqual([1, 2]);
});

test.each([
  [{ paging: { next: 'next' } }, 'round in a circle'],
  [{ paging: { page: 'p' } }, 'ignores "p"'],
  [{ paging: ({ number }) => `?p=${number}`, maxPages: 3 }, 'limit of 3 pages'],
  [{ paging: () => 'file:///items.json' }, 'not at an http(s) URL'],
  [{ records: undefined }, 'the answer has "rows"'],
  [{ records: 'row' }, 'no list of records at "row"'],
  [{ paging: { next: 'rows' } }, 'neither text nor a number'],
])('refuses what it could not read to the end: %o', async (options, message) => {
  const { url } = await serve(() => ({ rows: from(0), next: '/' }));
  await expect(idsOf(url, { records: 'rows', ...options })).rejects.toThrow(message);
});

test('an error names the page, and shows no secret', async () => {
  const { url } = await serve((query) => (query.get('p') === '1' ? from(0) : 'secret is not JSON'));
  const options = { paging: { page: 'p' }, headers: { authorization: 'secret' } };
  const error = await idsOf(`${url}?token=secret`, options).catch((error) => error);
  expect(error.message).toContain('page 2: The answer is not JSON');
  expect(inspect(error)).not.toContain('secret');
  expect(() => httpJson(url, { headers: { a: 'secret\r\nb: c' } })).toThrow(/^A header needs[^:]*$/);
});

test('says so if the first page lacks the way to the next', async () => {
  const { url } = await serve(() => ({ rows: from(0), next: '/2' }));
  expect((await readAll(httpJson(url, { records: 'rows', paging: { next: 'nxt' } }))).codes).toEqual(['ONE_PAGE']);
});

test('a limit spares the later pages, and a second reading asks again', async () => {
  const { url, requests } = await serve(() => [{ id: requests.length }]);
  const input = httpJson(url, { paging: { page: 'p' }, limit: 2 });
  expect((await readAll(input)).rows.flat()).toEqual([1, 2]);
  expect((await readAll(input)).rows.flat()).toEqual([3, 4]);
});

test("a paging function may change its page's URL, and a second reading starts afresh", async () => {
  const { url } = await serve((query) => from(query.get('at')));
  const input = httpJson(url, { paging: (page) => page.number === 1 && Object.assign(page.url, { search: 'at=2' }) });
  for (const _ of [1, 2]) expect((await readAll(input)).rows.flat()).toEqual([1, 2, 3, 4]);
});

test('a signal ends the wait for a silent server', async () => {
  const stop = new AbortController();
  const { url, requests } = await serve(() => void stop.abort());
  await expect(copy(httpJson(url), scratch()('out.csv'), { signal: stop.signal })).rejects.toMatchObject({
    code: 'ABORTED',
  });
  await vi.waitFor(() => expect(requests[0].socket.destroyed).toBe(true));
});

test('a lone object is one record, and mistaken options are refused at once', async () => {
  const { url } = await serve(() => ({ id: 7 }));
  expect(await idsOf(url)).toEqual([7]);
  expect(() => httpJson(url, { paging: { cursor: 'c' } })).toThrow('not a way of paging');
  expect(() => httpJson(url, { header: { a: 'b' } })).toThrow('no option "header"');
});
