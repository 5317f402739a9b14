// A temporary file's name says which process made it, so that the next can clear what a killed one left.
import { readFileSync, readlinkSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf } from '../system-error.ts';

const TEMPORARY = /^\.decant-(\w*)-(\d+)-(\d*)-\w+\.tmp/;
/** On another machine a process can't be asked, so its file counts as left behind once it has lain still for so long. */
const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** Only Linux has /proc. Elsewhere, a host name and a process id must do. */
function fromProc(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** Tells a process from an earlier one with its id, as in a container that has restarted. */
function startOf(pid: number): string {
  return fromProc(
    () =>
      readFileSync(`/proc/${pid}/stat`, 'latin1')
        .replace(/^.*\) /s, '')
        .split(' ')[19],
  );
}

/** Where process ids mean the same. Containers may share a host name, but not a namespace of ids. */
const MACHINE = (hostname() + fromProc(() => readlinkSync('/proc/self/ns/pid'))).replace(/\W/g, '').slice(-60);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

async function isAbandoned(path: string, [, machine, pid, start]: RegExpExecArray): Promise<boolean> {
  if (machine !== MACHINE) return Date.now() - (await lstat(path)).mtimeMs > ABANDONED_AFTER_MS;
  return !isRunning(Number(pid)) || ![start, ''].includes(startOf(Number(pid)));
}

/** Removes from a folder the temporary files of runs that have died, and gives the names of the others. */
export async function sweepTemporaries(folder: string): Promise<string[]> {
  const live: string[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    const parts = TEMPORARY.exec(name);
    if (!parts) continue;
    const path = join(folder, name);
    if (await isAbandoned(path, parts).catch(() => false)) {
      await rm(path, { force: true, recursive: true }).catch(() => {});
    } else live.push(name);
  }
  return live;
}

export function temporaryName(): string {
  return `.decant-${MACHINE}-${process.pid}-${startOf(process.pid)}-${Math.random().toString(36).slice(2)}.tmp`;
}

/** A fresh name in the same folder as a file. What killed runs left there is removed. */
export async function temporaryPathBeside(path: string): Promise<string> {
  await sweepTemporaries(dirname(path));
  return join(dirname(path), temporaryName());
}
