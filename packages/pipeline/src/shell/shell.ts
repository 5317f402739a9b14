import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join, parse } from 'node:path';
import { DataError } from '@decant/core';
import { unlessMissing } from '@decant/io';
import { installedPath } from '../installed-path.ts';
import type { Log } from '../log.ts';
import { describeExit, eachLine, startChild, withoutSecrets } from '../sequence/child.ts';
import type { Work } from '../sequence/task.ts';
import { expand, type Facts } from './expand.ts';

export interface ShellOptions {
  /** Where the pipeline's file is. It joins PATH. */
  readonly scriptFolder: string;
  /** Added to the commands' environment. */
  readonly env?: Readonly<Record<string, string>>;
}

/** One run of a step's command. */
export interface Call {
  readonly cwd: string;
  /** The input that it is for, if there is just one. */
  readonly file?: string;
  /** Tells its lines from those of the step's other calls. */
  readonly label?: string;
  readonly signal: AbortSignal;
}

const LAUNCHER = '#!/bin/sh\nexec "$DECANT_NODE" "$DECANT_BINARY" "$@"\n';

/** Runs the command of one step, and keeps its log. */
export class Shell {
  readonly #command: string;
  readonly #work: Work;
  readonly #scriptFolder: string;
  readonly #scratch: string;
  readonly #env: Record<string, string>;

  private constructor(command: string, work: Work, { scriptFolder, env }: ShellOptions, scratch: string) {
    this.#command = command;
    this.#work = work;
    this.#scriptFolder = scriptFolder;
    this.#scratch = scratch;
    // The script's folder comes last, so that no file in it can stand in for a standard tool.
    const path = [scratch, env?.PATH ?? process.env.PATH, scriptFolder].filter(Boolean).join(delimiter);
    this.#env = { ...env, PATH: path, DECANT_NODE: process.execPath, DECANT_BINARY: installedPath('bin/decant.js') };
  }

  static async open(command: string, work: Work, options: ShellOptions): Promise<Shell> {
    const scratch = await work.scratch();
    await writeFile(join(scratch, 'decant'), LAUNCHER, { mode: 0o755 });
    return new Shell(command, work, options, scratch);
  }

  async run({ cwd, file, label, signal }: Call): Promise<void> {
    const { script, env } = expand(this.#command, this.#factsOf(file, label !== undefined));
    const { REPORTS_CLOSED_PIPE, strictBash } = await import('./strict-bash.ts');
    const failureFile = join(this.#scratch, randomUUID());
    const bash = strictBash(script, failureFile);
    const prefix = label === undefined ? '' : `${label}: `;
    const logOf = (stream: string): Pick<Log, 'write'> => ({
      write: (level, line) => {
        if (stream === 'stderr' && REPORTS_CLOSED_PIPE.test(line)) child.stdin.write('\n');
        this.#record(`${prefix}${stream}: ${line}`);
        this.#work.log.write(level, prefix + line);
      },
    });
    const started = performance.now();
    this.#record(`${prefix}started: ${new Date().toISOString()}`);
    this.#record(`${prefix}command: ${withoutSecrets(this.#command)}`);
    const options = { cwd, env: { ...this.#env, ...env, ...bash.env }, signal, log: logOf('stderr') };
    const child = startChild('bash', bash.args, options);
    let status: number | string | null = 'stopped';
    try {
      const [exit] = await Promise.all([
        child.exited,
        eachLine(child.stdout, (line) => logOf('stdout').write('info', line)),
      ]);
      const code =
        exit.code === 0 ? Number((await readFile(failureFile, 'utf8').catch(unlessMissing)) ?? 0) : exit.code;
      status = exit.signal ?? code;
      if (status === 0) return;
      throw new DataError('STEP_FAILED', `The command ${describeExit({ ...exit, code })}`, { dataset: label });
    } finally {
      await child.stop();
      child.stdout.destroy();
      this.#record(`${prefix}status: ${status}`);
      this.#record(`${prefix}duration: ${((performance.now() - started) / 1000).toFixed(3)} s`);
    }
  }

  #factsOf(file: string | undefined, isOneOfMany: boolean): Facts {
    const { folder } = this.#work.inputs;
    const facts = { script_dir: this.#scriptFolder, previous_dir: folder, input_dir: folder };
    if (file === undefined) return facts;
    const names = { file_path: file, file: basename(file), file_stem: parse(file).name };
    return { ...facts, ...names, input_dir: isOneOfMany ? dirname(file) : folder };
  }

  #record(line: string): void {
    const { records } = this.#work;
    // A command may have emptied its folder.
    if (!existsSync(records)) mkdirSync(records, { recursive: true });
    appendFileSync(join(records, 'log'), `${this.#work.log.conceal(line)}\n`);
  }
}
