import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GRACE_MS } from '../../src/queue/job-process.ts';
import { startSite } from '../resources/client.ts';
import { isRunning, serveHere, site, timers, until } from './site.ts';

test('a run keeps its counts and its log across a restart', async () => {
  const { at } = site({ a: {}, b: { dependencies: ['a'], act: 'fail' } });
  const first = await serveHere(at());
  const run = await first.ended(await first.run(encodeURIComponent('./a')));
  expect(run).toMatchObject({ pipeline: './a', state: 'succeeded', trigger: 'manual', error: null });
  expect(readFileSync(at('a.csv'), 'utf8')).toBe('n\n1\n2\n');
  const [dependent] = await first.reaches('b', ['failed']);
  expect(dependent).toMatchObject({ trigger: 'dependency', error: { message: expect.stringContaining('No luck.') } });
  await first.close();

  const api = await serveHere(at());
  const { graph, lastSuccess } = await api.get('pipelines/a');
  expect(lastSuccess).toEqual(run);
  expect(run.steps.map(({ name, rowsOut }) => [name, rowsOut])).toEqual(graph.nodes.map(({ id }) => [id, 2]));
  expect(graph.edges).toEqual([{ from: graph.nodes[0].id, to: 'save' }]);
  expect((await api.get('pipelines')).graph.edges).toEqual([{ from: './a', to: './b' }]);
  expect(await api.log(run)).toEqual(expect.arrayContaining(['Running ./a.', 'hello from a']));
  expect((await api.post(`runs/${run.id}/cancel`)).status).toBe(409);
});

test('a run that fails has the counts of its steps so far', async () => {
  const { at } = site({});
  writeFileSync(at('in.csv'), 'n\n1\n2\n3\n');
  writeFileSync(
    at('late.mjs'),
    "import { rowStep } from 'decant';\nexport default () => rowStep(() => { throw new Error('No.'); });",
  );
  const pipeline = [
    { run: 'load', parameters: { from: 'in.csv' } },
    { run: 'filter', parameters: { where: { n: 2 } } },
    { run: 'late.mjs' },
  ];
  writeFileSync(at('pipeline-spec.yaml'), JSON.stringify({ a: { pipeline } }));
  const api = await serveHere(at());
  const { error, steps } = await api.ended(await api.run('a'));
  expect(error?.message).toContain('No.');
  expect(steps.map(({ rowsIn, rowsOut }) => [rowsIn, rowsOut])).toEqual([
    [0, 3],
    [3, 1],
    [1, 0],
  ]);
});

test('a run can be cancelled, waiting or running, and neither overlaps itself nor overfills the queue', async () => {
  const { at, started, starts } = site({ a: { act: 'wait' }, b: {}, c: {} });
  const api = await serveHere(at(), { concurrency: 1, maxQueue: 2 });
  const [running, waiting] = [await api.run('a'), await api.run('b')];
  await started();
  await until(async () => expect(await api.log(running)).toContain('hello from a'));
  expect((await api.post('pipelines/a/runs')).status).toBe(409);
  expect(await api.post('pipelines/c/runs')).toMatchObject({
    status: 503,
    body: { error: { hint: 'Try again later.' } },
  });
  expect(await api.runs('c')).toEqual([]);
  for (const run of [waiting, running]) {
    expect((await api.post(`runs/${run.id}/cancel`)).status).toBe(202);
    expect((await api.ended(run)).state).toBe('cancelled');
  }
  expect(starts()).toHaveLength(1);
  expect(existsSync(at('a.csv'))).toBe(false);
});

test('a busy loop is killed at the time limit, and a crash ends its own run only', async () => {
  const { at, started, starts } = site({ spin: { act: 'spin' }, crash: { act: 'crash' } });
  const api = await serveHere(at(), { jobSeconds: 400 });
  const fire = timers();
  const [crash, spin] = [await api.run('crash'), await api.run('spin')];
  expect(await api.ended(crash)).toMatchObject({
    state: 'interrupted',
    error: { message: 'Its process was ended by SIGKILL.' },
  });
  await started(2);
  await fire(400_000);
  await fire(GRACE_MS);
  expect(await api.ended(spin)).toMatchObject({
    state: 'failed',
    error: { message: expect.stringContaining('limit of 400 seconds') },
  });
  expect(starts().map(({ pid }) => isRunning(pid))).toEqual([false, false]);
});

test('a long log keeps its start and its end, and comes in pages', async () => {
  const api = await serveHere(site({ a: { act: 'flood' } }).at());
  const { id } = await api.ended(await api.run('a'));
  const lines = [];
  for (let page = { next: 0, isComplete: false, entries: [] }; !page.isComplete; ) {
    page = await api.get(`runs/${id}/log?after=${page.next}`);
    lines.push(...page.entries.map(({ message }) => message.trim()));
  }
  expect(lines).toHaveLength(5101);
  expect(lines[5000]).toMatch(/^The log leaves out 9\d\d lines here/);
  expect(lines).toEqual(expect.arrayContaining(['line 1', 'line 6000']));
});

test('old runs go, but not the last success', async () => {
  const { at, write } = site({ a: {} });
  const api = await serveHere(at(), { keepRuns: 1 });
  const success = await api.ended(await api.run('a'));
  write({ a: { act: 'fail' } });
  const dropped = await api.ended(await api.run('a'));
  const last = await api.ended(await api.run('a'));
  expect(await api.runs('a')).toEqual([success, last]);
  expect((await api.get(`pipelines/a/runs?before=${last.id}`)).runs).toEqual([success]);
  expect((await api.get(`runs/${dropped.id}/log`)).error.code).toBe('NOT_FOUND');
});

test('an edit is picked up, and an invalid spec shows its mistakes and does not run', async () => {
  const { at } = site({ a: {} });
  const api = await serveHere(at());
  expect((await api.get('pipelines/a')).state).toBe('new');
  writeFileSync(at('pipeline-spec.yaml'), 'a:\n  pipeline:\n    - run: lod\n');
  expect(await api.post('pipelines/a/runs')).toMatchObject({ status: 409 });
  expect(await api.get('pipelines/a')).toMatchObject({
    state: 'invalid',
    mistakes: [{ file: 'pipeline-spec.yaml', line: 3, message: expect.stringContaining('lod') }],
  });
});

test('a slow site holds up only its own URLs, and only until the time limit', async () => {
  const slow = await startSite((_, response) => response.write('id\n'));
  const quick = await startSite((_, response) => response.end('id\n1\n'));
  const api = await serveHere(site({}).at(), { allowAddresses: ['127.0.0.1'], concurrency: 1, jobSeconds: 400 });
  const queue = async (url: string) => {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ url }) };
    const { id } = await (await fetch(`${api.url}/api/resources`, init)).json();
    return () => api.get(`resources/${id}`);
  };
  const fire = timers();
  const [first, second] = [await queue(`${slow.url}/1.csv`), await queue(`${slow.url}/2.csv`)];
  await until(() => expect(slow.requests).toHaveLength(1));
  await fire(400_000);
  await until(async () => expect((await first()).error.message).toMatch(/time limit of 400 seconds/));

  const other = await queue(`${quick.url}/a.csv`);
  await until(async () => expect((await other()).state).toBe('ready'));
  expect((await second()).state).toBe('fetching');
});
