import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decant, scratch } from '../../../test/helpers.ts';
import { lacks } from '../../../test/servers/server.ts';
import { project } from './spec-helpers.ts';

test.skipIf(lacks('python3'))('the example runs, and the manual shows its executor as it is', async () => {
  const path = scratch({ 'orders.csv': readFileSync('examples/orders.csv') });
  cpSync('examples/spec-file', path('example'), { recursive: true });
  const { code, stderr } = await decant(['run', './example/revenue', '--var', 'SINCE=2026-03-22'], { cwd: path() });
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Running .\/example\/orders.*add_total +2 +2 .*Finished/s)]);
  expect(readFileSync(path('example/revenue.csv'), 'utf8')).toBe('country,revenue\nNO,228.95\nIN,27.7\n');
  expect(readFileSync('docs/spec-files.md', 'utf8')).toContain(readFileSync('examples/spec-file/add_total.py', 'utf8'));
});

test('the listing marks an invalid pipeline, which is then refused', async () => {
  const { path } = project({
    'pipeline-spec.yaml': 'good:\n  pipeline: [{ run: update_package }]\nbad:\n  pipeline: [{ run: modle }]',
  });
  const run = (...args: string[]) => decant(['run', ...args], { cwd: path() });
  const mistake = 'pipeline-spec.yaml:4: There is no script or built-in step "modle". Did you mean "model"?';
  const [listed, asJson, refused, misused] = await Promise.all([
    run(),
    run('--json'),
    run('all'),
    run('./good', '--limit', '1'),
  ]);
  expect(listed).toMatchObject({
    code: 0,
    stdout: `Available Pipelines:\n- ./good\n- ./bad (invalid)\n    ${mistake}\n`,
  });
  expect(JSON.parse(asJson.stdout)).toMatchObject([{ id: './good' }, { mistakes: [{ line: 4 }] }]);
  expect(refused).toMatchObject({ code: 2, stderr: `error: Nothing ran, because of 1 mistake.\n  ${mistake}\n` });
  expect(misused).toMatchObject({ code: 2, stderr: expect.stringContaining('--limit is for a pipeline in a .ts') });
});
