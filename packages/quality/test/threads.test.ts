import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { inspect } from 'node:util';
import { audit, source } from 'decant';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/helpers.ts';

const BUILD = new URL('../../../dist/index.mjs', import.meta.url).href;
const IN_FULL = { depth: null, maxArrayLength: null };

function lineOf(_, row: number) {
  const noise = Math.imul(row, 0x9e3779b1) >>> 8;
  return [
    `${noise}.00000000000000000${row % 7}`,
    `user${noise % 150_000}`,
    new Date(noise * 1000).toISOString(),
    row % 5 === 0 ? '' : (noise % 5000) / 8,
    ['Zoë', 'ZOË', ' n/a', '12'][noise % 4],
    row % 3 === 0,
    row % 9 === 0 ? 'NaN' : `${noise}e-3`,
    row,
  ].join();
}

// The thread's file is only in the build, so the source runs on one thread.
test.runIf(availableParallelism() > 1)('two threads give just what one does', async () => {
  const path = scratch({ 'a.csv': ['a,b,c,d,e,f,g,h', ...Array.from({ length: 300_000 }, lineOf)].join('\n') })(
    'a.csv',
  );
  const script = `
    import { inspect } from 'node:util';
    import { audit } from ${JSON.stringify(BUILD)};
    let batchCount = 0;
    process.on('worker', (worker) => worker.on('message', () => batchCount++));
    // Pauses, so that the thread joins part of the way through on a machine of any speed.
    const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, batchCount > 0 ? 0 : 30);
    const result = await audit(process.argv[1], { onProgress: pause });
    console.log(JSON.stringify({ batchCount, result: inspect(result, ${JSON.stringify(IN_FULL)}) }));`;
  const built = JSON.parse(String(execFileSync(process.execPath, ['--input-type=module', '-e', script, path])));
  const alone = await audit(path);
  expect(built.batchCount).toBeGreaterThan(1);
  expect(alone.fields[0]).toMatchObject({ distinctExact: false, quantilesExact: false });
  expect(built.result).toBe(inspect(alone, IN_FULL));
});

test.each([
  ['a wider number', '123456.789'],
  ['text', 'none at all'],
  ['a bad row', '1,2,3'],
])('%s after the first rows gives the audit of two readings', async (_, last) => {
  const lines = Array.from({ length: 60_000 }, (_, row) => `row number ${row},${row % 100}.5`);
  const path = scratch({ 'a.csv': ['a,b', ...lines, `x,${last}`, ...lines.slice(0, 20)].join('\n') })('a.csv');
  await using surveyed = source(path);
  await surveyed.initialize();
  expect(await audit(path)).toEqual(await audit(surveyed));
});
