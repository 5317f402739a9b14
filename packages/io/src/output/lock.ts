// Node has no file locks. A writer announces itself with an empty temporary file, and goes on if it then sees no other.
import { rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';
import { sweepTemporaries, temporaryName } from './temporary-path.ts';

/** A lock is held for a few renames. One this old belongs to a run that died where its process can't be asked. */
const STALE_AFTER_MS = 60_000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;
/** Leaves room in a file's name. Two files that share a lock only wait for each other. */
const KEY_BYTES = 50;

async function hasRival(own: string, suffix: string): Promise<boolean> {
  const folder = dirname(own);
  for (const name of await sweepTemporaries(folder)) {
    if (name === basename(own) || !name.endsWith(suffix)) continue;
    const rival = await stat(join(folder, name)).catch(unlessMissing);
    if (!rival) continue;
    // Both times are by the file system's clock, which need not be this machine's.
    if ((await stat(own)).mtimeMs - rival.mtimeMs < STALE_AFTER_MS) return true;
    await rm(join(folder, name), { force: true }).catch(() => {});
  }
  return false;
}

/** Runs `work`, which must be brief, while no other run does so for the same path. A killed run's lock lapses. */
export async function whileLocked<T>(path: string, work: () => Promise<T>): Promise<T> {
  const suffix = `-locks-${Buffer.from(basename(path)).toString('hex', 0, KEY_BYTES)}`;
  const own = join(dirname(path), temporaryName() + suffix);
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      await writeFile(own, '').catch(rethrowPlainly);
      if (!(await hasRival(own, suffix))) return await work();
    } finally {
      await rm(own, { force: true }).catch(() => {});
    }
    await setTimeout(pause * Math.random());
  }
}
