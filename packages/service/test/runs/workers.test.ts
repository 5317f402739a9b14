import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { startWorker } from 'decant/service';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { decant } from '../../../../test/helpers.ts';
import { REDIS_PASSWORD, startRedis } from '../../../../test/servers/redis.ts';
import { lacks } from '../../../../test/servers/server.ts';
import { clockAt, isRunning, launch, serveHere, site, until } from './site.ts';

describe.skipIf(lacks('redis-server'))('with Redis', () => {
  let server: Awaited<ReturnType<typeof startRedis>>;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());

  const workerAt = (folder: string, redis: string, env = {}, ...flags: string[]) =>
    launch(['worker', folder, '--redis', 'env:REDIS_URL', ...flags], {
      REDIS_URL: redis,
      ...env,
    });

  /** As if its worker had been silent for that long. */
  async function endLease(redis: string, api, id: string) {
    const client = new Redis(redis);
    onTestFinished(() => client.disconnect());
    expect(await client.pexpire(`decant-1:pipeline:${id}:lock`, 1)).toBe(1);
    await until(async () => {
      await client.publish('decant-1:news', id);
      expect((await api.get(`runs/${id}`)).state).toBe('interrupted');
    });
  }

  test('a schedule fires once per tick, though one of two workers is killed mid-run', async () => {
    const specs = { a: { cron: '* * * * *', act: 'wait' } };
    // The workers have a checkout of their own.
    const [home, { at, started, starts, release }] = [site(specs), site(specs)];
    const redis = await server.createDatabase();
    const workers = await Promise.all([1, 2].map(() => workerAt(at(), redis)));
    const { clock, set } = clockAt('2030-01-01T00:00:30Z');
    const api = await serveHere(home.at(), { redis, clock });
    set('2030-01-01T00:01Z');
    const { pid, parent } = await started();
    await workers.find((worker) => worker.pid === parent)?.stop('SIGKILL');
    await endLease(redis, api, (await api.runs('a'))[0].id);
    await until(() => expect(isRunning(pid)).toBe(false));
    release('a');
    set('2030-01-01T00:02Z');
    await api.reaches('a', ['interrupted', 'succeeded']);
    set('2030-01-01T00:03Z');
    const runs = await api.reaches('a', ['interrupted', 'succeeded', 'succeeded']);
    expect(runs.map(({ scheduledFor }) => scheduledFor?.slice(11, 16))).toEqual(['00:01', '00:02', '00:03']);
    expect(starts()).toHaveLength(3);
    expect(readFileSync(at('a.csv'), 'utf8')).toBe('n\n1\n2\n1\n2\n');
    expect(home.starts()).toEqual([]);
    await until(async () => expect(await server.everything(redis)).not.toMatch(/\.\/a|rowsOut|hello/));
  });

  test('a worker that was suspended past its lease commits nothing', async () => {
    const { at, started, release } = site({ a: { act: 'wait' } });
    const redis = await server.createDatabase();
    const [api, worker] = await Promise.all([serveHere(at(), { redis }), workerAt(at(), redis)]);
    const { id } = await api.run('a');
    const { pid } = await started();
    process.kill(worker.pid, 'SIGSTOP');
    release('a');
    await endLease(redis, api, id);
    process.kill(worker.pid, 'SIGCONT');
    await until(() => expect(isRunning(pid)).toBe(false));
    expect(readdirSync(at()).filter((name) => name.includes('a.csv'))).toEqual([]);
  });

  test('a run outlasts its server, leaves no secret in Redis, and its worker drains', async () => {
    const { at, started, release } = site({ a: { act: 'wait' }, leak: { act: 'leak' } });
    const redis = await server.createDatabase();
    const first = await serveHere(at(), { redis });
    const [run, leak] = [await first.run('a'), await first.run('leak')];
    await until(async () => expect(await server.everything(redis)).toContain('./leak'));
    await first.close();

    const secrets = {
      SHOP_API_KEY: 'key-123456',
      SHOP_URL: 'postgres://me:pw-123456@db.test/shop',
      DECANT_TOKEN: 'token-123456',
    };
    const worker = await workerAt(at(), redis, secrets);
    await started(2);
    await until(async () => expect(await server.everything(redis)).toMatch(/"state":"failed"/));
    expect(`${await server.everything(redis)}${worker.errors()}`).not.toMatch(new RegExp(`-123456|${REDIS_PASSWORD}`));

    const exited = worker.stop('SIGTERM');
    const api = await serveHere(at(), { redis });
    expect((await api.ended(leak)).error?.message).toMatch(/Refused: \$\{SHOP_API_KEY\}/);
    release('a');
    expect((await api.ended(run)).state).toBe('succeeded');
    expect((await api.log(run)).filter((line) => line === 'hello from a')).toHaveLength(1);
    expect(await exited).toBe(0);
  });

  test('a run is cancelled with or without a worker, and one that Redis lost is not sent again', async () => {
    const { at, started, starts } = site({ a: { act: 'wait' } });
    const redis = await server.createDatabase();
    const api = await serveHere(site({ a: {} }).at(), { redis });
    await api.post(`runs/${(await api.run('a')).id}/cancel`);
    await api.reaches('a', ['cancelled']);

    const { id } = await api.run('a');
    const client = new Redis(redis);
    onTestFinished(() => client.disconnect());
    await until(async () => expect(await client.exists(`decant-1:pipeline:${id}`)).toBe(1));
    await client.flushdb();
    await api.reaches('a', ['cancelled', 'interrupted']);

    await workerAt(at(), redis);
    const run = await api.run('a');
    await started();
    await api.post(`runs/${run.id}/cancel`);
    await api.reaches('a', ['cancelled', 'interrupted', 'cancelled']);
    expect((await api.log(run)).join()).toContain('The spec file here is not the one that the server saw');
    expect(starts()).toHaveLength(1);
    expect(existsSync(at('a.csv'))).toBe(false);
  });

  test('a worker gives up its run when Redis has not answered for half its lease', async () => {
    const own = await startRedis();
    onTestFinished(own.stop);
    const redis = await own.createDatabase();
    const { at, started } = site({ a: { act: 'wait' } });
    const intervals = vi.spyOn(globalThis, 'setInterval');
    onTestFinished(() => intervals.mockRestore());
    onTestFinished((await startWorker({ folder: at(), redis, drainSeconds: 0, leaseSeconds: 3600 })).close);
    await (await serveHere(at(), { redis })).run('a');
    const { pid } = await started();
    await own.stop();
    const [lookAtRedis] = intervals.mock.calls.findLast(([, milliseconds]) => milliseconds === 250);
    for (let waited = 0; waited <= 1_800_000; waited += 250) lookAtRedis();
    await until(() => expect(isRunning(pid)).toBe(false));
  });

  test('a run that is queued while Redis is down can be cancelled, and outlasts its server', async () => {
    const own = await startRedis();
    onTestFinished(own.stop);
    const { at, starts } = site({ a: {} });
    const first = await serveHere(at(), { redis: await own.createDatabase() });
    await own.stop();
    await first.post(`runs/${(await first.run('a')).id}/cancel`);
    await first.reaches('a', ['cancelled']);
    await first.run('a');
    await first.close();

    const redis = await server.createDatabase();
    const [api] = await Promise.all([serveHere(at(), { redis }), workerAt(at(), redis)]);
    await api.reaches('a', ['cancelled', 'succeeded']);
    expect(starts()).toHaveLength(1);
  });

  test('without their Redis, a server and a worker still stop', async () => {
    const own = await startRedis();
    onTestFinished(own.stop);
    const redis = await own.createDatabase();
    const { at, started } = site({ a: { act: 'wait' } });
    const [api, worker] = await Promise.all([
      launch(['serve', at(), '--port', '0', '--redis', redis]),
      workerAt(at(), redis, {}, '--drain-seconds', '0'),
    ]);
    await api.run('a');
    const { pid } = await started();
    await own.stop();
    await until(() => expect(api.errors()).toContain('Lost touch with Redis'));
    expect(await api.get('status')).toMatchObject({ queue: 'redis', jobs: 1 });
    expect(await Promise.all([api.stop('SIGTERM'), worker.stop('SIGTERM')])).toEqual([0, 0]);
    await until(() => expect(isRunning(pid)).toBe(false));
  });

  test('a wrong password is refused at once, and not shown', async () => {
    const redis = (await server.createDatabase()).replace(REDIS_PASSWORD, 'wrong-password');
    const { code, stderr } = await decant(['worker', '--redis', redis]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Could not connect to Redis: WRONGPASS')]);
    expect(stderr).not.toContain('wrong-password');
  });
});
