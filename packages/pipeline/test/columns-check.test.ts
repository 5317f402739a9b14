import { existsSync } from 'node:fs';
import { check, pipeline, source, target } from 'decant';
import { expect, test } from 'vitest';
import { readAll, scratch } from '../../../test/helpers.ts';

function checking(checks, options = {}) {
  const path = scratch({
    'in.csv': 'id,age\n1,30\n2,-1\n3,40\n',
    'known.csv': 'id\n1\n2\n',
    'checks.yaml': 'checks:\n  - foreignKey: { fields: id, reference: { resource: known.csv, fields: id } }\n',
  });
  const step = check(typeof checks === 'string' ? path(checks) : checks);
  return {
    output: path('out.csv'),
    outcome: pipeline([source(path('in.csv')), step, target(path('out.csv'))]).run(options),
  };
}

test.each([
  [[{ field: 'age', minimum: 0 }], 'line 3'],
  ['checks.yaml', 'line 4'],
  [[{ rowCount: { min: 4 } }], 'nothing was committed'],
  [[{ field: 'age', maximum: 0, tolerance: 1 }], '2 rows'],
  [[{ foreignKey: { fields: 'age', reference: { fields: 'id' } } }], 'Give it a resource'],
])('a failed check leaves no target: %j', async (checks, message) => {
  const { output, outcome } = checking(checks);
  await expect(outcome).rejects.toThrow(message);
  expect(existsSync(output)).toBe(false);
});

test('the error policy decides about a failing row', async () => {
  const { output, outcome } = checking([{ field: 'age', minimum: 0 }], { onError: 'drop', logLevel: 'silent' });
  await outcome;
  expect((await readAll(output)).rows.map(([id]) => id)).toEqual([1, 3]);
});

test('a tolerated row stays, and a warning is logged', async () => {
  const entries = [];
  const checks = [
    { field: 'age', minimum: 0, tolerance: 1 },
    { field: 'age', maximum: 35, severity: 'warning' },
  ];
  const { output, outcome } = checking(checks, { logLevel: 'silent', onLog: (entry) => entries.push(entry) });
  await outcome;
  expect((await readAll(output)).rows).toHaveLength(3);
  expect(entries.filter(({ level }) => level === 'warn')).toMatchObject([
    { message: expect.stringContaining('line 4') },
  ]);
});
