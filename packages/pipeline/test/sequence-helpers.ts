import { initialFiles } from '../src/sequence/files.ts';
import { runSequence, type SequenceOptions } from '../src/sequence/run-sequence.ts';
import type { Task } from '../src/sequence/task.ts';
import { shellTask } from '../src/shell/shell-task.ts';
import { isShellStep, type ShellStep } from '../src/shell/steps.ts';
import 'decant';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { scratch } from '../../../test/helpers.ts';
import { Log } from '../src/log.ts';

/** A project with these files in `in/`, whose working folder is `work/`. */
export function project(files: Record<string, string | Uint8Array> = { 'a.txt': 'a\n' }) {
  const at = scratch();
  const write = (name: string, content: string | Uint8Array, mode?: number) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content, { mode });
  };
  mkdirSync(at('in'));
  for (const [name, content] of Object.entries(files)) write(`in/${name}`, content);
  const lines: string[] = [];

  const run = (steps: (Task | ShellStep)[], options: Partial<SequenceOptions> = {}) =>
    runSequence(
      steps.map((step) => (isShellStep(step) ? shellTask(step, { scriptFolder: at() }) : step)),
      {
        name: 'test',
        folder: at('work'),
        inputs: () => initialFiles(at('in')),
        log: new Log({ logLevel: 'silent', onLog: ({ message }) => lines.push(message) }),
        ...options,
      },
    );

  return {
    at,
    write,
    lines,
    run,
    read: (name: string) => readFileSync(at(name), 'utf8'),
    list: (name = 'work') => readdirSync(at(name)).filter((entry) => entry !== '.decant'),
    /** The names of the steps that were not skipped. */
    ran: async (...args: Parameters<typeof run>) =>
      (await run(...args)).filter(({ isReused }) => !isReused).map(({ name }) => name),
    /** What the last step wrote, by file name. */
    async output(...steps: ShellStep[]) {
      const { folder, files } = (await run(steps))[steps.length - 1];
      return Object.fromEntries(files.map((file) => [relative(folder, file), readFileSync(file, 'utf8')]));
    },
  };
}

/** A process that has ended but is yet to be collected doesn't count. */
export function isRunning(pid: number | string) {
  const id = String(pid).trim();
  // Small Linux systems have no ps.
  const [program, ...args] =
    process.platform === 'linux' ? ['sed', 's/.*) //', `/proc/${id}/stat`] : ['ps', '-o', 'stat=', '-p', id];
  const { stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}
