import { existsSync } from 'node:fs';
import { link, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { alreadyExists } from '@decant/core';
import { codeOf, rethrowPlainly } from '../system-error.ts';

/** Waits until a file's content, or a folder's list of names, is on disk. */
export async function syncToDisk(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

async function linkAsNew(temporary: string, path: string): Promise<void> {
  try {
    // Unlike a rename, a link never replaces a file that has appeared meanwhile.
    await link(temporary, path);
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || existsSync(path)) throw alreadyExists();
    // Some file systems have no hard links.
    await rename(temporary, path);
  }
}

/** Gives a finished temporary file its real name in one step. Unless `replace` is set, that name must be free. */
export async function publish(temporary: string, path: string, { replace }: { replace: boolean }): Promise<void> {
  await (replace ? rename(temporary, path) : linkAsNew(temporary, path)).catch(rethrowPlainly);
  // The file has landed, so nothing from here on may report a failure. Windows can't sync a folder at all.
  await rm(temporary, { force: true }).catch(() => {});
  await syncToDisk(dirname(path)).catch(() => {});
}
