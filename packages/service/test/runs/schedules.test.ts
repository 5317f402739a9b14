import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tickAfter } from '../../src/runs/ticks.ts';
import { clockAt, serveHere, site, until } from './site.ts';

test('a tick fires once, is skipped during a run, and is made up once after a stop', async () => {
  const { at, started, release } = site({ a: { cron: '0 9 * * *', act: 'wait' } });
  const { clock, set } = clockAt('2030-01-01T00:00Z');
  const options = { clock, timeZone: 'Europe/Berlin' };
  const first = await serveHere(at(), options);
  expect((await first.get('pipelines/a')).nextRun).toBe('2030-01-01T08:00:00.000Z');
  set('2030-01-01T08:00Z');
  await started();
  set('2030-01-02T08:00Z');
  await until(() => expect(first.said.join()).toContain('Skipped the tick of 2030-01-02T08:00'));
  release('a');
  await first.reaches('a', ['succeeded']);
  await first.close();

  set('2030-01-01T07:00Z');
  const setBack = await serveHere(at(), options);
  expect((await setBack.get('pipelines/a')).nextRun).toBe('2030-01-03T08:00:00.000Z');
  await setBack.close();

  set('2030-01-09T12:00Z');
  const api = await serveHere(at(), options);
  const runs = await api.reaches('a', ['succeeded', 'succeeded']);
  expect(runs.map(({ scheduledFor }) => scheduledFor)).toEqual([
    '2030-01-01T08:00:00.000Z',
    '2030-01-03T08:00:00.000Z',
  ]);
  expect((await api.get('pipelines/a')).nextRun).toBe('2030-01-10T08:00:00.000Z');
});

test('a dependent runs once after all that it needs, and not after a failure', async () => {
  const cron = '0 * * * *';
  const specs = { last: { cron, dependencies: ['top', 'middle'] }, middle: { dependencies: ['top'] }, top: { cron } };
  const { at, starts, write } = site(specs);
  const { clock, set } = clockAt('2030-01-01T00:30Z');
  const api = await serveHere(at(), { clock });
  set('2030-01-01T01:00Z');
  await api.reaches('last', ['succeeded']);
  expect(starts().map(({ name }) => name)).toEqual(['top', 'middle', 'last']);

  write({ ...specs, top: { cron, act: 'fail' } });
  set('2030-01-01T02:00Z');
  const [, skipped] = await api.reaches('last', ['succeeded', 'cancelled']);
  expect(skipped.error?.message).toBe('It was skipped, because the last run of ./top did not succeed.');
  expect(starts().map(({ name }) => name)).toEqual(['top', 'middle', 'last', 'top']);
});

test('a changed schedule counts at once, and a tick of a broken spec is not lost in silence', async () => {
  const { at, write } = site({ a: { cron: '0 1 * * *' } });
  const { clock, set } = clockAt('2030-01-01T00:00Z');
  const api = await serveHere(at(), { clock });
  write({ a: { cron: '0 2 * * *' } });
  set('2030-01-01T01:00Z');
  await until(async () => expect((await api.get('pipelines/a')).nextRun).toBe('2030-01-01T02:00:00.000Z'));
  expect(await api.runs('a')).toEqual([]);

  write({ a: { cron: '0 2 * * *', dependencies: ['missing'] } });
  set('2030-01-01T02:00Z');
  const [refused] = await api.reaches('a', ['failed']);
  expect(refused.error?.message).toContain('There is no pipeline "missing"');

  writeFileSync(at('pipeline-spec.yaml'), 'a: [');
  set('2030-01-02T02:00Z');
  await until(async () =>
    expect((await api.get('pipelines')).pipelines).toMatchObject([{ id: './pipeline-spec.yaml' }]),
  );
  write({ a: { cron: '0 2 * * *' } });
  await api.reaches('a', ['failed', 'succeeded']);
});

test.each([
  [
    'a time that is skipped comes as the clocks change',
    '30 2 * * *',
    '2027-03-27T02:00Z',
    ['03-28T01:00', '03-29T00:30'],
  ],
  ['a time that comes twice fires once', '30 2 * * *', '2027-10-30T02:00Z', ['10-31T00:30', '11-01T01:30']],
  ['also when asked between the two', '30 2 * * *', '2027-10-31T01:10Z', ['11-01T01:30']],
  [
    'an hourly line fires in both hours',
    '0 * * * *',
    '2027-10-30T23:30Z',
    ['10-31T00:00', '10-31T01:00', '10-31T02:00'],
  ],
])('daylight saving: %s', (_, cron, from, expected) => {
  let time = Date.parse(from);
  const ticks = expected.map(() => {
    time = Number(tickAfter(cron, 'Europe/Berlin', time));
    return new Date(time).toISOString().slice(5, 16);
  });
  expect(ticks).toEqual(expected);
});
