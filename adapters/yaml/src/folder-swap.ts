// Puts a new folder in the place of an old one. That takes two renames, so the old one waits under a known name, from
// which it is put back if the second rename never came.
import { rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { rethrowPlainly, syncToDisk, unlessMissing, whileLocked } from '@decant/io';

function asideOf(folder: string): string {
  return join(dirname(folder), `.decant-old-${basename(folder)}`);
}

async function restore(folder: string): Promise<void> {
  if (!(await stat(folder).catch(unlessMissing))) await rename(asideOf(folder), folder).catch(unlessMissing);
}

/** The lock tells a swap that was cut short from one that is under way. */
export async function restoreIfInterrupted(folder: string): Promise<void> {
  const isAside = !(await stat(folder).catch(unlessMissing)) && (await stat(asideOf(folder)).catch(unlessMissing));
  if (isAside) await whileLocked(folder, () => restore(folder));
}

/** `check` may refuse the swap, at a moment when no other is under way. */
export function swapIn(replacement: string, folder: string, check: () => Promise<void>): Promise<void> {
  return whileLocked(folder, async () => {
    await restore(folder);
    await check();
    await swap(replacement, folder);
  });
}

async function swap(replacement: string, folder: string): Promise<void> {
  const aside = asideOf(folder);
  await rm(aside, { recursive: true, force: true }).catch(rethrowPlainly);
  await rename(folder, aside).catch(unlessMissing);
  try {
    await rename(replacement, folder);
  } catch (error) {
    await restore(folder);
    rethrowPlainly(error);
  }
  // The new folder has landed, so nothing from here on may report a failure.
  await syncToDisk(dirname(folder)).catch(() => {});
  await rm(aside, { recursive: true, force: true }).catch(() => {});
}
