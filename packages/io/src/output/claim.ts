import { readdir, rename } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const MOST_WAITS = 100;
const WAIT_MS = 10;

/** The name under which a temporary file says that it is about to replace the file with this inode. */
export function claimedName(temporary: string, inode: number): string {
  return `${temporary}-for-${inode}`;
}

/**
 * Of several writers that have built on one version of a file, lets at most one go on. Each renames its temporary file
 * to a claim and then looks for others. Publishing removes the claim, and one that a killed run leaves is cleared like
 * any temporary file, so there is no lock to go stale.
 */
export async function claim(temporary: string, inode: number): Promise<boolean> {
  const own = basename(claimedName(temporary, inode));
  await rename(temporary, claimedName(temporary, inode));
  for (let wait = 0; wait < MOST_WAITS; wait++) {
    const names = await readdir(dirname(temporary));
    const rivals = names.filter((name) => name !== own && name.endsWith(claimedName('.tmp', inode)));
    if (rivals.length === 0) return true;
    // The first by name waits for the others to give up or finish.
    if (rivals.some((name) => name < own)) return false;
    await setTimeout(WAIT_MS);
  }
  return false;
}
