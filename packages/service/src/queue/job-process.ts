import { type ChildProcess, fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, without } from '@decant/core';
import { describeExit, eachLine, installedPath, type LogEntry, signalGroup, watchOver } from '@decant/pipeline';
import { entryOf } from '../own-log.ts';
import { interrupted } from './endings.ts';
import type { JobOutcome } from './job.ts';
import type { Assignment, FromHost } from './messages.ts';
import type { Scratch } from './scratch.ts';

/** How long a job has to undo its work after its signal has fired. */
export const GRACE_MS = 5000;
/** Something that left the process's group may hold its output open for ever. */
const LAST_WORDS_MS = 1000;

export interface Supervisor {
  readonly signal: AbortSignal;
  onEntry(entry: LogEntry): void;
  renewLease(): Promise<boolean>;
}

/** A child process that runs one job at a time. It dies with this process, even after `kill -9`. */
export class JobProcess {
  /** Its temporary files, which go when it does. */
  readonly scratch: Scratch;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #supervisor: Supervisor | undefined;
  #onOutcome: (outcome: JobOutcome) => void = () => {};
  isAlive = true;

  constructor(scratch: Scratch) {
    this.scratch = scratch;
    const child = fork(installedPath('dist/job-host.mjs'), {
      env: { ...without(process.env, ['DECANT_TOKEN', 'DECANT_CKAN_TOKEN']), TMPDIR: this.scratch.path },
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      detached: true,
    });
    this.#child = child;
    child.on('message', (message: FromHost) => {
      if (message === 'renew') return void this.#renewLease();
      // A user's code can send messages too.
      if (typeof message !== 'object' || message === null) return;
      if ('outcome' in message) this.#onOutcome(message.outcome);
      else if ('entry' in message) this.#supervisor?.onEntry(message.entry);
    });
    this.#ended = this.#end();
  }

  async run(assignment: Assignment, supervisor: Supervisor): Promise<JobOutcome> {
    const { signal } = supervisor;
    let killer: NodeJS.Timeout | undefined;
    const abort = (): void => {
      this.#child.send('abort', () => {});
      killer = setTimeout(() => this.kill(), GRACE_MS);
    };
    this.#supervisor = supervisor;
    signal.addEventListener('abort', abort);
    try {
      return await new Promise((resolve) => {
        this.#onOutcome = resolve;
        this.#child.send(assignment, () => {});
        if (signal.aborted) abort();
      });
    } finally {
      clearTimeout(killer);
      signal.removeEventListener('abort', abort);
    }
  }

  async kill(): Promise<void> {
    if (this.isAlive) signalGroup(this.#child, 'SIGKILL');
    await this.#ended;
  }

  async #renewLease(): Promise<void> {
    if (await this.#supervisor?.renewLease()) this.#child.send('renewed', () => {});
  }

  async #end(): Promise<void> {
    const child = this.#child;
    const callOff = child.pid === undefined ? undefined : watchOver(child.pid);
    // A process that could not start may have none.
    const streams = [child.stdout, child.stderr].flatMap((stream) => stream ?? []);
    const quiet = Promise.allSettled(
      streams.map((stream) => eachLine(stream, (line) => this.#supervisor?.onEntry(entryOf('info', line)))),
    );
    const how = await new Promise<string>((resolve) => {
      child.on('exit', (code, signal) => resolve(describeExit({ code, signal, lastLines: [] })));
      child.on('error', (error) => resolve(`could not start: ${messageOf(error)}.`));
    });
    this.isAlive = false;
    signalGroup(child, 'SIGKILL');
    callOff?.();
    await Promise.race([quiet, sleep(LAST_WORDS_MS, undefined, { ref: false })]);
    for (const stream of streams) stream.destroy();
    await this.scratch.remove();
    this.#onOutcome(interrupted(`Its process ${how}`));
  }
}
