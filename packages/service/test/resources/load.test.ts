import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../../../test/helpers.ts';
import { startRedis } from '../../../../test/servers/redis.ts';
import { lacks } from '../../../../test/servers/server.ts';
import { CKAN_TOKEN, startCkan } from './ckan-site.ts';
import { launch, PATIENCE, startService, startSite } from './client.ts';

const csvOf = (rows: number) => `id,note\n${Array.from({ length: rows }, (_, id) => `${id},n${id % 7}\n`).join('')}`;

/** Each answer on the way must be a good one. */
async function watch(service, until: (counts) => boolean) {
  for (;;) {
    const list = await service.get('resources?limit=1000');
    expect([list.status, (await fetch(service.url)).status]).toEqual([200, 200]);
    if (until({ ready: 0, failed: 0, ...list.counts })) return list;
    await setTimeout(50);
  }
}

test('200 resources queued at once all finish, though the server is killed in the middle', async () => {
  let isHolding = true;
  const site = await startSite(({ url }, response) => {
    const rows = Number.parseInt(url.slice(1), 10);
    if (!isHolding || rows < 150) response.end(csvOf(rows));
  });
  const flags = ['--allow-address', '127.0.0.1'];
  const first = await startService(flags);
  const sizes = Array.from({ length: 200 }, (_, index) => index + 1);
  const isBad = (rows: number) => rows % 50 === 1;
  const queued = await Promise.all(
    sizes.map((rows) =>
      rows % 5 === 0
        ? first.send('POST', 'resources', { url: `${site.url}/${rows}.csv` })
        : first.queueUpload(`${rows}.csv`, isBad(rows) ? `PK\x03\x04 damaged ${rows}` : csvOf(rows)),
    ),
  );
  expect(queued.map(({ status }) => status)).toEqual(sizes.map(() => 202));
  const { counts } = await watch(first, ({ ready }) => ready >= 40);
  await first.kill();
  expect(counts.ready).toBeLessThan(196);

  isHolding = false;
  const second = await startService(flags, { folder: first.folder });
  const { resources } = await watch(second, ({ ready, failed }) => ready + failed === 200);
  const outcomes = new Map(resources.map(({ id, state, outline }) => [id, outline?.rowCount ?? state]));
  expect(queued.map(({ id }) => outcomes.get(id))).toEqual(sizes.map((rows) => (isBad(rows) ? 'failed' : rows)));
  expect(second.archived()).toHaveLength(200 + 196);
}, 120_000);

test.skipIf(lacks('redis-server'))(
  'a worker with no shared folder extracts them, and Redis sees no secret',
  async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const redisUrl = await redis.createDatabase();
    const site = await startSite((_, response) => response.end(csvOf(3)));
    const ckan = await startCkan();
    const days = ckan.add('days');
    const service = await startService([...ckan.flags, '--redis', redisUrl], {
      env: { DECANT_CKAN_TOKEN: CKAN_TOKEN },
    });
    const queued = [
      await service.queueUpload('large.csv', csvOf(200_000)),
      await service.queueUpload('bad.xlsx', 'PK\x03\x04 damaged'),
      await service.send('POST', 'resources', {
        url: `http://ann:hush@127.0.0.1:${site.port}/hush/secretive.csv?t=hush`,
      }),
      await service.send('POST', 'resources', { ckanResource: 'days' }),
    ];
    const waiting = await vi.waitFor(async () => {
      const everything = await redis.everything(redisUrl);
      for (const name of ['secretive.csv', 'days.csv']) expect(everything).toContain(name);
      return everything;
    }, PATIENCE);
    expect(waiting).not.toContain('hush');

    const worker = launch(['worker', scratch()(), '--redis', redisUrl]);
    const resources = await Promise.all(queued.map(service.settled));
    expect(resources.map(({ outline, state }) => outline.rowCount ?? state)).toEqual([200_000, 'failed', 3, 1]);
    // The large file went in several chunks.
    const [ids, notes] = (await service.extraction(resources[0])).audit.fields;
    expect([ids.max, ids.mean, notes.distinctCount]).toEqual([199_999, 99_999.5, 7]);
    await service.correct(resources[2], { types: { id: 'string' } });
    expect(await (await service.download(resources[2], 'format=ndjson')).text()).toContain('{"id":"2","note":"n2"}');
    await vi.waitFor(() => expect(days.decant_row_count).toBe(1), PATIENCE);
    expect((await redis.everything(redisUrl)) + worker.output()).not.toContain('hush');
    await vi.waitFor(async () => expect(await redis.everything(redisUrl)).not.toContain('parcel'), PATIENCE);
  },
);
