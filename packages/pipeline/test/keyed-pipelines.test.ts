import { readFileSync } from 'node:fs';
import { aggregate, checkUnique, join, pipeline, type RowEvent, route, sort, source, stages, target } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

const FILES = {
  'orders.csv': 'id,user,price\n1,7,0.10\n2,8,5.00\n3,7,0.20\n4,,1.00\n',
  'users.csv': 'id,name\n7,Aiko\n8,Bruno\n9,Célia\n',
  'nobody.csv': 'id,name\n',
};
const WITH_NAMES = 'id,user,price,name\n1,7,0.10,Aiko\n2,8,5.00,Bruno\n3,7,0.20,Aiko\n4,,1.00,\n';

test.each(['location', 'stream', 'extra source'])('join takes its other table by %s', async (kind) => {
  const path = scratch(FILES);
  const other = { location: path('users.csv'), stream: source(path('users.csv')) }[kind] ?? 'users';
  const steps = [source(path('orders.csv')), join({ with: other, on: { user: 'id' } }), target(path('out.csv'))];
  await pipeline(steps, { sources: { users: path('users.csv') } }).run();
  expect(readFileSync(path('out.csv'), 'utf8')).toBe(WITH_NAMES);
});

test('join takes the second of two steps that lead to it', async () => {
  const path = scratch(FILES);
  const step = join({ on: { user: 'id' } });
  const sources = ['orders.csv', 'users.csv'].map((name) => route(source(path(name)), step));
  await pipeline([stages(sources, [step]), target(path('out.csv'))]).run();
  expect(readFileSync(path('out.csv'), 'utf8')).toBe(WITH_NAMES);
});

test('join says when it has only one table', async () => {
  const path = scratch(FILES);
  const running = pipeline([source(path('orders.csv')), join({ on: 'id' }), target(path('out.csv'))]).run();
  await expect(running).rejects.toThrow('join needs two tables, but has 1.');
});

test('a join with an empty file matches nothing', async () => {
  const path = scratch(FILES);
  const step = join({ with: path('nobody.csv'), on: { user: 'id' } });
  await pipeline([source(path('orders.csv')), step, target(path('out.csv'))]).run();
  expect(readFileSync(path('out.csv'), 'utf8')).toBe(WITH_NAMES.replace(/Aiko|Bruno/g, ''));
});

test('after a sort, a fault still names its line in the source', async () => {
  const path = scratch(FILES);
  const events: RowEvent[] = [];
  const steps = [sort({ field: 'price', order: 'desc' }), checkUnique('user'), target(path('out.csv'))];
  await pipeline(steps).run(path('orders.csv'), {
    onError: 'drop',
    logLevel: 'silent',
    onEvent: (event) => events.push(event),
  });
  expect(events).toMatchObject([{ step: 'checkUnique', line: 2, message: '"7" repeats the key of line 4.' }]);
});

test('the steps take rows that a function has changed, or has all dropped', async () => {
  const path = scratch(FILES);
  const totals = aggregate({ by: 'user', fields: { total: { sum: 'price' } } });
  const run = async (change: (row: Record<string, unknown>) => typeof row | null, name: string) => {
    await pipeline([change, totals, sort('total'), target(path(name))]).run(path('orders.csv'));
    return readFileSync(path(name), 'utf8');
  };
  expect(await run((row) => ({ ...row, user: row.user ?? 0 }), 'all.csv')).toBe('user,total\n7,0.3\n0,1\n8,5\n');
  expect(await run(() => null, 'none.csv')).toBe('user,total\n');
});
