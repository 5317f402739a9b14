import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, pipeline, type Readable, type Writable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { messageOf, quote, RunError, redact, throwIfAborted } from '@decant/core';
import { codeOf } from '@decant/io';
import type { Log } from '../log.ts';

/** How long a group has to tidy up after SIGTERM. */
const GRACE_MS = 2000;
const LONGEST_LINE = 1 << 16;
/** A child can write this far ahead, and what it has written is taken in one piece. */
const OUTPUT_BYTES = 1 << 18;
const LAST_LINES = 5;
const SHOWN_OF_A_LINE = 500;

export interface ChildOptions {
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
  /** Gets each line of its standard error, as `info`. */
  readonly log: Pick<Log, 'write'>;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** The end of its standard error. */
  readonly lastLines: readonly string[];
}

export interface Child {
  /** A write after the child has stopped reading is dropped. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Settles when it and all that it started have ended. Rejects if it could not start, or if the signal fired. */
  readonly exited: Promise<Exit>;
  /** Ends it and all that it started. Never rejects, and does nothing once it has ended. */
  stop(): Promise<void>;
}

/** `exited with status 3`, with what it last said, on one line. */
export function describeExit({ code, signal, lastLines }: Exit): string {
  const how = signal ? `was ended by ${signal}` : `exited with status ${code}`;
  return lastLines.length > 0 ? `${how}: ${lastLines.map((line) => line.trim()).join(' | ')}` : `${how}.`;
}

/** Hides the passwords and tokens of the URLs in a text. */
export function withoutSecrets(text: string): string {
  return text.replace(/\b[a-z][a-z\d+]{1,20}:\/\/[^\s'"]+/gi, redact);
}

/** Calls back with each line that isn't blank, without secrets. An endless line comes in pieces. */
export function eachLine(stream: Readable, onLine: (line: string) => void): Promise<void> {
  let rest = '';
  const emit = (line: string): void => {
    if (line.trim() !== '') onLine(withoutSecrets(line));
  };
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = (rest + text).split(/[\r\n]/);
    rest = lines[lines.length - 1].length > LONGEST_LINE ? '' : (lines.pop() ?? '');
    lines.forEach(emit);
  });
  return once(stream, 'close').then(() => emit(rest));
}

export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch (error) {
    // The group is empty, or holds only what has ended and is yet to be collected.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
  }
}

/** Kills a group if this process dies, even by `kill -9`, which closes the pipe. Gives a function that calls it off. */
export function watchOver(group: number): () => void {
  const script = 'read -r line || kill -s KILL -- "-$0"';
  const watcher = spawn('/bin/sh', ['-c', script, String(group)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.on('error', () => {});
  watcher.stdin.on('error', () => {});
  return () => watcher.stdin.end('\n');
}

/** Starts a program in a process group of its own, so that it can be ended together with all that it starts. */
export function startChild(program: string, args: readonly string[], { cwd, env, signal, log }: ChildOptions): Child {
  throwIfAborted(signal);
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, detached: true });
  const callOff = child.pid === undefined ? undefined : watchOver(child.pid);
  child.stdin.on('error', () => {});
  // Node discards the output of a child that has ended, unless something has begun to read it.
  const stdout = pipeline(child.stdout, new PassThrough({ highWaterMark: OUTPUT_BYTES }), () => {});
  const lastLines: string[] = [];
  const logged = eachLine(child.stderr, (line) => {
    const shown = line.length > SHOWN_OF_A_LINE ? `${line.slice(0, SHOWN_OF_A_LINE)}…` : line;
    if (lastLines.push(shown) > LAST_LINES) lastLines.shift();
    log.write('info', line);
  });
  // What it left in the background holds its standard error open, and counts as part of it.
  const quiet = Promise.all([once(child, 'exit'), logged]);

  let hasEnded = false;
  const stop = async (): Promise<void> => {
    if (hasEnded) return;
    signalGroup(child, 'SIGTERM');
    await Promise.race([quiet.catch(() => {}), setTimeout(GRACE_MS, undefined, { ref: false })]);
    if (!hasEnded) signalGroup(child, 'SIGKILL');
    child.stderr.destroy();
    await exited.catch(() => {});
  };
  signal.addEventListener('abort', stop);
  child.once('exit', (code) => code === 0 || stop());

  const exited = quiet
    .catch((cause) => {
      const isMissing = codeOf(cause) === 'ENOENT';
      const reason = `${quote(program)} could not be started: ${isMissing ? 'it was not found' : messageOf(cause)}.`;
      throw new RunError(isMissing ? 'NOT_FOUND' : 'INVALID_STATE', reason, { cause });
    })
    .finally(() => {
      hasEnded = true;
      signalGroup(child, 'SIGKILL');
      callOff?.();
      signal.removeEventListener('abort', stop);
    })
    .then(() => {
      throwIfAborted(signal);
      return { code: child.exitCode, signal: child.signalCode, lastLines };
    });
  // The caller may be busy with the streams when it rejects.
  exited.catch(() => {});
  return { stdin: child.stdin, stdout, exited, stop };
}
