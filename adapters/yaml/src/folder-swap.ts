// Puts a new folder in the place of an old one. That takes two renames, so the old one waits under a known name, from
// which it is put back if the second rename never came.
import { rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { rethrowPlainly, syncToDisk, unlessMissing } from '@decant/io';

function asideOf(folder: string): string {
  return join(dirname(folder), `.decant-old-${basename(folder)}`);
}

export async function restoreIfInterrupted(folder: string): Promise<void> {
  if (!(await stat(folder).catch(unlessMissing))) await rename(asideOf(folder), folder).catch(unlessMissing);
}

export async function swapIn(replacement: string, folder: string): Promise<void> {
  const aside = asideOf(folder);
  await restoreIfInterrupted(folder);
  await rm(aside, { recursive: true, force: true }).catch(rethrowPlainly);
  await rename(folder, aside).catch(unlessMissing);
  try {
    await rename(replacement, folder);
  } catch (error) {
    await restoreIfInterrupted(folder);
    rethrowPlainly(error);
  }
  // The new folder has landed, so nothing from here on may report a failure.
  await syncToDisk(dirname(folder)).catch(() => {});
  await rm(aside, { recursive: true, force: true }).catch(() => {});
}
