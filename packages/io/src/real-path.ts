import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { unlessMissing } from './system-error.ts';

/** The file that a path means once links are followed, even if it doesn't exist yet. */
export async function realPathOf(path: string): Promise<string> {
  const real = await realpath(path).catch(unlessMissing);
  if (real !== undefined) return real;
  const absolute = resolve(path);
  const inRealFolder = join(await realPathOf(dirname(absolute)), basename(absolute));
  const dangling = await readlink(inRealFolder).catch(() => undefined);
  return dangling === undefined ? inRealFolder : realPathOf(resolve(dirname(inRealFolder), dangling));
}
