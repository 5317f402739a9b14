import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The second try is for a job that was still writing as it was killed. */
const REMOVER = 'read -r line; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }';

export interface Scratch {
  readonly path: string;
  remove(): Promise<void>;
}

/** A temporary folder that goes even after `kill -9`: a shell removes it when its pipe from this process closes. */
export function makeScratch(name: string): Scratch {
  const path = mkdtempSync(join(tmpdir(), `decant-${name}-`));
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
