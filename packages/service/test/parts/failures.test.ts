import { appendFileSync, readdirSync, symlinkSync } from 'node:fs';
import { Queue } from 'bullmq';
import { audit, copy } from 'decant';
import { auditOnWorkers, copyOnWorkers } from 'decant/service';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { decant, readAll, scratch } from '../../../../test/helpers.ts';
import { eventually, lacks } from '../../../../test/servers/server.ts';
import { PREFIX } from '../../src/queue/redis-layout.ts';
import { launch, orderFiles, rounded, useCluster } from './cluster.ts';

describe.skipIf(lacks('postgres') || lacks('redis-server'))('work on workers, when things go wrong', () => {
  const cluster = useCluster();
  const worker = () => cluster.worker(['--lease-seconds', '3']);
  const idsIn = async (table: string) => (await cluster.sql(`SELECT id::int FROM ${table}`)).flat();
  const upTo = (count: number) => Array.from({ length: count }, (_, id) => id);

  test('what workers cannot do is refused by name', async () => {
    const path = scratch(orderFiles(1, 1));
    const { redis } = cluster;
    const refusals = [
      [path('o0.csv'), `${process.env.SHOP}#t`, {}, /env:NAME/],
      ['postgres://127.0.0.1:1/db?%70assword=hush#t', 'env:SHOP#t', {}, /env:NAME/],
      [path('o0.csv'), path('out.csv'), {}, /PostgreSQL table/],
      ['-', 'env:SHOP#t', {}, /can't share/],
      [path('o0.csv'), 'env:SHOP#t', { limit: 1 }, /--limit doesn't work/],
      [path('o0.csv'), 'env:SHOP#t', { incremental: 'id' }, /--incremental doesn't work/],
      [path('o0.csv'), 'env:SHOP#t', { dryrun: true }, /no option "dryrun"/],
    ];
    for (const [from, to, options, message] of refusals) {
      await expect(copyOnWorkers(from, to, { ...options, redis })).rejects.toThrow(message);
    }
  });

  test('with no worker, it says so and gives up', async () => {
    const { code, stderr } = await decant([
      'audit',
      scratch(orderFiles(1, 1))('*.csv'),
      '--redis',
      cluster.redis,
      '--wait-seconds',
      '1',
    ]);
    expect(stderr).toMatch(/No worker is connected.*Waiting up to 1 s.*\nerror: .*No worker/);
    expect(code).toBe(2);
    expect(await cluster.inRedis()).not.toContain('o0.csv');
  });

  test('a worker refuses what it may not touch, and what it sees differently', async () => {
    const other = await cluster.worker([], { SHOP: await cluster.anotherDatabase() });
    onTestFinished(() => other.kill());
    const { redis } = cluster;
    const path = scratch({ '.hidden.csv': 'a\n1\n', 'a.csv': 'a\n1\n' });
    symlinkSync(path('.hidden.csv'), path('link.csv'));
    for (const from of [path('.hidden.csv'), path('link.csv')]) {
      await expect(auditOnWorkers(from, { redis })).rejects.toThrow(/may not read/);
    }
    await expect(copyOnWorkers(path('a.csv'), 'env:SHOP#t', { redis })).rejects.toThrow(/leads somewhere else/);
    process.env.ONLY_HERE = process.env.SHOP;
    await expect(copyOnWorkers(path('a.csv'), 'env:ONLY_HERE#t', { redis })).rejects.toThrow(/no PostgreSQL URL/);
  });

  test('a worker that is killed in the middle of a part loses and repeats no row', async () => {
    const [victim] = await Promise.all([worker(), worker()]);
    const gate = await cluster.closeGate();
    const run = launch(['copy', scratch(orderFiles(5, 1000))('*.csv'), 'env:SHOP#once', '--redis', cluster.redis]);
    await gate.holds(2);
    const held = await cluster.inRedis();
    expect(held).toContain('env:SHOP');
    expect(held).not.toMatch(/throwaway|postgres:\/\//);
    await victim.kill();
    await gate.open();
    expect(await run.ended, run.said).toBe(0);
    expect(await idsIn('once')).toEqual(upTo(5000));
    expect(await cluster.leftovers()).toEqual([]);
  });

  test('an audit outlasts a killed worker too', async () => {
    await cluster.sql(
      `CREATE TABLE big WITH (fillfactor = 10) AS SELECT n, repeat('x', 700) AS pad FROM generate_series(1, 3500) n`,
    );
    const victim = await worker();
    const auditing = auditOnWorkers('env:SHOP#big', { redis: cluster.redis });
    await victim.says('Started the part job');
    await victim.kill();
    expect(rounded(await auditing)).toEqual(rounded(await audit('env:SHOP#big')));
  });

  test('a Redis that will not list its clients will do', async () => {
    const admin = new Redis(cluster.redis);
    onTestFinished(() => admin.disconnect());
    await admin.acl('SETUSER', 'modest', 'on', '>modest', '~*', '&*', '+@all', '-client|list');
    const redis = Object.assign(new URL(cluster.redis), { username: 'modest', password: 'modest' }).href;
    expect((await auditOnWorkers(scratch(orderFiles(2, 3))('*.csv'), { redis })).rowCount).toBe(6);
  });

  test('a job that runs twice at once writes once', async () => {
    await worker();
    const connection = new Redis(cluster.redis);
    onTestFinished(() => connection.disconnect());
    const queue = new Queue('part', { connection, prefix: PREFIX });
    const gate = await cluster.closeGate();
    const copying = copyOnWorkers(scratch(orderFiles(1, 500))('*.csv'), 'env:SHOP#twice', { redis: cluster.redis });
    await gate.holds(1);
    const [job] = await queue.getActive();
    await queue.add(job.name, job.data, { jobId: 'again', removeOnComplete: true });
    await gate.holds(2);
    await gate.open();
    expect((await copying).rowsWritten).toBe(500);
    expect(await idsIn('twice')).toEqual(upTo(500));
    await eventually(async () => expect(await queue.getJob('again')).toBeUndefined());
    expect(await cluster.leftovers()).toEqual([]);
  });

  test('a file that changes meanwhile is an error', async () => {
    const path = scratch(orderFiles(3, 10));
    const gate = await cluster.closeGate();
    const copying = copyOnWorkers(path('*.csv'), 'env:SHOP#changed', { redis: cluster.redis });
    await gate.holds(2);
    appendFileSync(path('o2.csv'), '30,late,1.25\n');
    await gate.open();
    await expect(copying).rejects.toMatchObject({ code: 'CHANGED_MEANWHILE' });
    await expect(readAll('env:SHOP#changed')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect(await cluster.leftovers()).toEqual([]);
  });

  test.each(['SIGINT', 'SIGKILL'])('after %s the target is as it was, and nothing stays behind', async (signal) => {
    const from = scratch(orderFiles(3, 10))('*.csv');
    await cluster.sql(
      "DROP TABLE IF EXISTS kept, next; CREATE TABLE kept AS SELECT -1 AS id, 'old' AS name, 1.0 AS price",
    );
    const gate = await cluster.closeGate();
    const TMPDIR = scratch()();
    const run = launch(['copy', from, 'env:SHOP#kept', '--mode', 'replace', '--redis', cluster.redis], { TMPDIR });
    await gate.holds(2);
    // Another load leaves a live one's tables alone.
    await copy(from, 'env:SHOP#next');
    expect(await cluster.leftovers()).not.toEqual([]);
    const ended = run.kill(signal);
    await (signal === 'SIGINT' ? run.says('Stopped') : ended);
    await gate.open();
    await ended;
    expect(await idsIn('kept')).toEqual([-1]);
    await eventually(async () => expect(readdirSync(TMPDIR)).toEqual([]));
    await copy(from, 'env:SHOP#next', { mode: 'replace' });
    expect(await cluster.leftovers()).toEqual([]);
  });
});
