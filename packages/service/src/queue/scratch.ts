import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rethrowPlainly, temporaryPathBeside } from '@decant/io';

/** The second try is for a job that was still writing as it was killed. */
const REMOVER = 'read -r line; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }';

export interface Scratch {
  readonly path: string;
  remove(): Promise<void>;
}

/**
 * A temporary folder that goes even after `kill -9`: a shell removes it when its pipe from this process closes. If that
 * shell is killed too, as when a container stops, the making of the next such folder removes it.
 */
export async function makeScratch(): Promise<Scratch> {
  const path = await temporaryPathBeside(join(tmpdir(), 'scratch'));
  await mkdir(path, { mode: 0o700 }).catch(rethrowPlainly);
  const remover = spawn('/bin/sh', ['-c', REMOVER, path], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const removed = once(remover, 'exit').catch(() => {});
  return {
    path,
    async remove() {
      remover.stdin?.destroy();
      await removed;
    },
  };
}
