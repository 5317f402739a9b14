import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../../../test/helpers.ts';
import { makeScratch } from '../../src/queue/scratch.ts';

test('a temporary folder whose maker and remover both died goes when the next is made', async () => {
  const folder = scratch()();
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const live = await makeScratch();
  const orphan = join(folder, basename(live.path).replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`));
  mkdirSync(orphan);
  writeFileSync(join(orphan, 'rows'), '');

  await (await makeScratch()).remove();
  expect(readdirSync(folder)).toEqual([basename(live.path)]);
  await live.remove();
  expect(readdirSync(folder)).toEqual([]);
});
