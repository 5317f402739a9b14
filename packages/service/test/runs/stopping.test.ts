import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { decant } from '../../../../test/helpers.ts';
import { isRunning, launch, serveHere, site, until } from './site.ts';

test('after kill -9 a run is marked and not repeated, and one that waited runs', async () => {
  const { at, started, starts } = site({ a: { act: 'wait' }, b: {} });
  const server = await launch(['serve', at(), '--port', '0', '--concurrency', '1']);
  const [cut, waiting] = [await server.run('a'), await server.run('b')];
  const { pid, scratch } = await started();
  expect(existsSync(scratch)).toBe(true);
  await server.stop('SIGKILL');
  await until(() => expect([isRunning(pid), existsSync(scratch)]).toEqual([false, false]));

  const api = await serveHere(at());
  expect(await api.ended(cut)).toMatchObject({
    state: 'interrupted',
    error: { message: 'The server died while it was running.' },
  });
  expect((await api.ended(waiting)).state).toBe('succeeded');
  expect(starts().map(({ name }) => name)).toEqual(['a', 'b']);
});

test('SIGTERM lets a run finish, takes no other, and leaves its dependent for the next server', async () => {
  const { at, started, release } = site({ a: { act: 'wait' }, b: { dependencies: ['a'] } });
  const server = await launch(['serve', at(), '--port', '0']);
  await server.run('a');
  await started();
  const exited = server.stop('SIGTERM');
  await until(async () => expect((await server.get('status')).isStopping).toBe(true));
  expect((await server.post('pipelines/b/runs')).status).toBe(503);
  release('a');
  expect(await exited).toBe(0);
  expect(existsSync(at('b.csv'))).toBe(false);

  const api = await serveHere(at());
  await api.reaches('a', ['succeeded']);
  await api.reaches('b', ['succeeded']);
});

test('a run that outlasts the drain is interrupted, and commits nothing', async () => {
  const { at, started } = site({ a: { act: 'wait' } });
  const first = await serveHere(at());
  await first.run('a');
  await started();
  await first.close();
  const [run] = await (await serveHere(at())).reaches('a', ['interrupted']);
  expect(run.error?.message).toBe('It was stopped by a shutdown.');
  expect(existsSync(at('a.csv'))).toBe(false);
});

test("clearing up after a crash leaves a state folder's other files alone", async () => {
  const { at } = site({});
  const leftovers = { archive: 'a'.repeat(64), 'job-outputs': crypto.randomUUID() };
  for (const [folder, leftover] of Object.entries(leftovers)) {
    mkdirSync(at(`${folder}/2023`), { recursive: true });
    for (const name of ['2024.csv', leftover]) writeFileSync(at(`${folder}/${name}`), 'n\n1\n');
  }
  await serveHere(at(), { state: at() });
  for (const folder of Object.keys(leftovers)) expect(readdirSync(at(folder)).sort()).toEqual(['2023', '2024.csv']);
});

test('other users can read nothing that is put in a folder that was there already', async () => {
  const { at } = site({});
  await serveHere(at(), { state: at() });
  for (const name of ['service.db', 'service.db-wal', 'urls.key', 'archive', 'job-outputs'])
    expect(statSync(at(name)).mode & 0o077, name).toBe(0);
});

test('a state folder takes one server, and none of an earlier release', async () => {
  const { at } = site({});
  const api = await serveHere(at());
  expect(await decant(['serve', at(), '--port', '0'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Another server'),
  });
  await expect(serveHere(at(), { state: at('other'), port: Number(new URL(api.url).port) })).rejects.toThrow(
    'is in use',
  );
  await api.close();
  new Sqlite(at('.decant/service.db')).exec("UPDATE versions SET version = 99 WHERE owner = 'runs'").close();
  await expect(serveHere(at())).rejects.toThrow('A later release');
});
