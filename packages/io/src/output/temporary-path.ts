import { readdir, readlink, realpath, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, unlessMissing } from '../system-error.ts';

const HOST = hostname().replace(/\W/g, '').slice(-40);
const TEMPORARY = new RegExp(String.raw`^\.decant-${HOST}-(\d+)-\w+\.tmp`);

/** The file that a path means once links are followed, even if it doesn't exist yet. */
export async function realPathOf(path: string): Promise<string> {
  const real = await realpath(path).catch(unlessMissing);
  if (real !== undefined) return real;
  const absolute = resolve(path);
  const inRealFolder = join(await realPathOf(dirname(absolute)), basename(absolute));
  const dangling = await readlink(inRealFolder).catch(() => undefined);
  return dangling === undefined ? inRealFolder : realPathOf(resolve(dirname(inRealFolder), dangling));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** A fresh name in the same folder as a file. Temporary files that killed runs on this machine left there are removed. */
export async function temporaryPathBeside(path: string): Promise<string> {
  const folder = dirname(path);
  for (const name of await readdir(folder).catch(() => [])) {
    const pid = TEMPORARY.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await rm(join(folder, name), { force: true, recursive: true }).catch(() => {});
  }
  return join(folder, `.decant-${HOST}-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
}
