import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { BINARY } from '../helpers.ts';
import type { Store } from './stores.ts';
import { nameOf, seeded, shareOf, Trial } from './trial.ts';

const TAKES_SPACE = /^(open|write|writev|writeFile|copyFile|mkdir|link|sync|datasync)$/;
const BLOCK_BYTES = 512;

/** Runs the command line where no file can grow past a size, which fails a write as a full disk does. */
export function withSmallFiles(bytes: number, args: string[], { cwd = '.', redirection = '' } = {}) {
  const script = `ulimit -f ${Math.floor(bytes / BLOCK_BYTES)}; exec "$@" ${redirection}`;
  return new Promise<{ code: number | null; stderr: string }>((resolve) => {
    const child = execFile('sh', ['-c', script, 'sh', process.execPath, BINARY, ...args], { cwd }, (_, __, stderr) =>
      resolve({ code: child.exitCode, stderr }),
    );
  });
}

export function fullDisk(store: Store) {
  test.each(shareOf(store, store.modes))(
    'a disk that fills in %s is named, and leaves the old rows and nothing else',
    async (mode) => {
      for (const moment of await Trial.someMoments(store, mode, undefined, TAKES_SPACE)) {
        const trial = await Trial.begin(store, mode);
        const error = await trial.run((name, index) => {
          if (index < moment.index || !TAKES_SPACE.test(name)) return undefined;
          return Promise.reject(Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' }));
        });
        if (error || moment.phase === 'writing') {
          expect(error, nameOf(moment)).toMatchObject({ name: 'RunError', reason: 'The disk is full.' });
          await trial.expectClean(true, nameOf(moment));
        } else await trial.expectRecovery([trial.outcomes[1]], nameOf(moment));
      }
    },
  );

  test('a limit on the size of files exits with 2, and leaves the old rows and nothing else', async () => {
    for (const mode of seeded(store.modes)) {
      const trial = await Trial.begin(store, mode);
      const { code, stderr } = await withSmallFiles(store.format ? 0 : BLOCK_BYTES, trial.commandLine);
      expect(`${code} ${stderr}`).toMatch(/^2 error: .*(limit on the size of files|disk).*\n$/);
      await trial.expectClean(true, mode);
    }
  });
}
