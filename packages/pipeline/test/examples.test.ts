import { resolve } from 'node:path';
import { copy, fromRecords } from 'decant';
import { expect, onTestFinished, test } from 'vitest';
import { decant, readAll, scratch } from '../../../test/helpers.ts';
import { startPostgres } from '../../../test/servers/postgres.ts';
import { lacks } from '../../../test/servers/server.ts';
import { text } from './helpers.ts';

test.skipIf(lacks('postgres'))(
  'users fan out to their subscriptions and refunds, in batches, into two tables',
  async () => {
    const server = await startPostgres();
    onTestFinished(server.stop);
    const env = { SHOP: await server.createDatabase(), WAREHOUSE: await server.createDatabase() };
    const ids = Array.from({ length: 500 }, (_, id) => id);
    const tables = {
      users: ids.map((id) => ({ id, status: id % 2 ? 'closed' : 'active' })),
      subscriptions: ids.map((id) => ({ user_id: id, plan: `plan ${id % 3}` })),
      refunds: ids.filter((id) => id % 5 === 0).map((id) => ({ user_id: id, amount: id + 0.25 })),
    };
    for (const [name, records] of Object.entries(tables)) await copy(fromRecords(records), `${env.SHOP}#${name}`);

    const { code, stderr } = await decant(['run', 'examples/fan-out/pipeline.ts', '--print-sql'], { env });
    expect(code, stderr).toBe(0);
    expect(stderr.match(/FROM refunds WHERE user_id IN \(\$1/g)?.length).toBeGreaterThanOrEqual(3);
    for (const name of ['subscriptions', 'refunds']) {
      const { rows } = await readAll(`${env.WAREHOUSE}#user_${name}`);
      const active = tables[name].filter(({ user_id }) => user_id % 2 === 0).map(Object.values);
      expect(rows.sort(([a], [b]) => a - b)).toEqual(active);
    }
  },
);

test("devices' reports are flattened, validated, filtered and deduplicated in phases", async () => {
  const path = scratch();
  const files = ['pipeline.ts', 'reports.json'].map((name) => resolve('examples/devices', name));
  const { code, stderr } = await decant(['run', ...files], { cwd: path() });
  expect(code, stderr).toBe(0);
  const { names, rows } = await readAll(path('devices.db#readings'));
  expect([names, ...rows]).toEqual([
    ['device', 'kind', 'seen', 'celsius', 'battery'],
    ['A-1', 'indoor', '2026-03-01T09:00:00Z', 20.25, 88],
    ['B-2', 'outdoor', '2026-03-01T08:00:00Z', 4.5, 71],
    ['D-4', 'indoor', '2026-03-01T08:00:00Z', -2.5, 15],
    ['F-6', 'indoor', '2026-03-01T08:30:00Z', null, 100],
  ]);
  expect(text(path('output/errors_and_warnings.txt'))).toMatch(
    /DROPPED .*field "celsius": 850 is not at most 60\.\nWARNING .*freezing indoors/,
  );
});
