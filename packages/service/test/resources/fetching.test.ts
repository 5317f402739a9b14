import { expect, test, vi } from 'vitest';
import { PATIENCE, startService, startSite } from './client.ts';

const ALLOW = ['--allow-address', '127.0.0.1'];
const CSV = 'id,town\n1,Köln\n';

test('refuses a loopback server, however its address is spelt', async () => {
  const site = await startSite((_, response) => response.end(CSV));
  const service = await startService();
  for (const host of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433', '0x7f.1']) {
    const resource = await service.fetch({ url: `http://${host}:${site.port}/a.csv` });
    expect(resource.error.code, host).toBe('ADDRESS_REFUSED');
  }
  expect(site.requests).toEqual([]);
});

// Other systems have only one loopback address.
test.runIf(process.platform === 'linux')(
  'judges the address of every redirect, and of a resumed download',
  async () => {
    const inner = await startSite((_, response) => response.end(CSV), '127.0.0.2');
    const outer = await startSite(({ url, headers }, response) => {
      if (url === '/cut.csv' && !headers.range)
        response.writeHead(200, { etag: '"1"', 'content-length': 99 }).write('id\n', () => response.destroy());
      else response.writeHead(302, { location: `${inner.url}/a.csv` }).end();
    });
    const service = await startService(ALLOW);
    for (const name of ['moved.csv', 'cut.csv'])
      expect((await service.fetch({ url: `${outer.url}/${name}` })).error.code, name).toBe('ADDRESS_REFUSED');
    expect([inner.requests, service.archived()]).toEqual([[], []]);
  },
);

test("fetches an allowed address, goes by the server's name and charset, and fails bad answers one by one", async () => {
  const site = await startSite(({ url }, response) => {
    if (url === '/export') {
      response.setHeader('content-disposition', 'attachment; filename="../../towns.csv"');
      response.setHeader('content-type', 'text/csv; charset=iso-8859-1').end(CSV, 'latin1');
    } else if (url === '/login.csv') response.setHeader('content-type', 'text/html').end('<html>Log in</html>');
    else if (url === '/announced.csv') response.writeHead(200, { 'content-length': 2 ** 30 }).write('id\n');
    else if (url === '/endless.csv') response.write('1\n'.repeat(2 ** 20));
    else if (url === '/cut.csv') response.writeHead(200, { 'content-length': 99 }).write(CSV, () => response.destroy());
    else response.writeHead(404).end();
  });
  const service = await startService([...ALLOW, '--max-file', '1']);
  const resource = await service.fetch({ url: `http://localhost:${site.port}/export` });
  expect([resource.name, (await service.extraction(resource)).preview]).toEqual(['towns.csv', [['1', 'Köln']]]);
  const codes = {
    login: 'UNKNOWN_FORMAT',
    announced: 'LIMIT_EXCEEDED',
    endless: 'LIMIT_EXCEEDED',
    cut: 'CONNECTION_FAILED',
    gone: 'NOT_FOUND',
  };
  for (const [name, code] of Object.entries(codes))
    expect((await service.fetch({ url: `${site.url}/${name}.csv` })).error.code, name).toBe(code);
});

test("keeps a URL's secrets out of its answers, its log and its files, and still fetches it after a crash", async () => {
  let isAnswering = false;
  const site = await startSite(({ url }, response) => {
    if (url.includes('denied')) response.writeHead(403).end(url);
    else if (isAnswering) response.end(CSV);
  });
  const urlTo = (path: string) => `http://ann:hush-1@127.0.0.1:${site.port}/hush-2/${path}?x=hush-3#hush-4`;
  const first = await startService(ALLOW);
  const queued = await first.send('POST', 'resources', { url: urlTo('hush-5') });
  await vi.waitFor(() => expect(site.requests).toHaveLength(1), PATIENCE);
  await first.kill();
  const whileWaiting = first.stored();

  isAnswering = true;
  const second = await startService(ALLOW, { folder: first.folder });
  expect((await second.settled(queued)).state).toBe('ready');
  expect(site.requests[1]).toEqual({ url: '/hush-2/hush-5?x=hush-3', authorization: `Basic ${btoa('ann:hush-1')}` });
  expect((await second.fetch({ url: urlTo('denied.csv') })).state).toBe('failed');
  const refusal = await second.send('POST', 'resources', { url: `ftp://ann:hush-1@127.0.0.1:${site.port}/` });
  const answers = JSON.stringify([queued, refusal, await second.get('resources'), await second.extraction(queued)]);
  expect([answers, whileWaiting, second.stored(), first.output(), second.output()].join()).not.toContain('hush');
});

test('extracts, after a restart, a file whose download ended during the shutdown', async () => {
  const waiting = [];
  const site = await startSite((_, response) => waiting.push(response));
  const first = await startService(ALLOW);
  const queued = await first.send('POST', 'resources', { url: `${site.url}/a.csv` });
  await vi.waitFor(() => expect(waiting).toHaveLength(1), PATIENCE);
  const stopped = first.kill('SIGTERM');
  await vi.waitFor(async () => expect((await first.queueUpload('empty.csv', '')).status).toBe(503), PATIENCE);
  waiting[0].end(CSV);
  await stopped;
  const second = await startService(ALLOW, { folder: first.folder });
  expect([(await second.settled(queued)).state, site.requests.length]).toEqual(['ready', 1]);
});
