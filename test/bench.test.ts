import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('the benchmark loads all its jobs, and runs one', () => {
  const args = ['--import', 'tsx', 'bench/run.ts', '--only', 'CSV to rows', '--rows', '100', '--rounds', '1'];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toMatch(
    /^\| CSV to rows\(\) \| [\d.]+ s \| \d+ MB/m,
  );
});
