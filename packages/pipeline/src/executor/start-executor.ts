import type { Writable } from 'node:stream';
import { DataError, stringifyJson } from '@decant/core';
import { type ChildOptions, describeExit, startChild } from '../sequence/child.ts';
import { type Descriptor, isLocal } from './descriptor.ts';
import { type RawRows, readRows, writeRows } from './rows.ts';
import { WireReader } from './wire-reader.ts';

/** What passes into or out of an executor. */
export interface Stream {
  readonly descriptor: Descriptor;
  /** One for each local resource. */
  readonly tables: readonly RawRows[];
}

export interface Executor {
  /** Waits for its descriptor. Its last table ends only once it has exited well. */
  output(): Promise<Stream>;
  /** Discards the rows that nothing has read, and waits for it to exit well. Gives the seconds that it ran. */
  finish(): Promise<number>;
  stop(): Promise<void>;
}

async function feed(stdin: Writable, { descriptor, tables }: Stream): Promise<void> {
  let writing: Promise<unknown> | undefined;
  // One write is under way while the next is being encoded.
  const write = async (bytes: Uint8Array): Promise<void> => {
    await writing;
    writing = new Promise((resolve) => stdin.write(bytes, resolve));
  };
  await write(Buffer.from(`${stringifyJson(descriptor)}\n`));
  for (const rows of tables) {
    await write(Buffer.from('\n'));
    await writeRows(rows(), { write });
  }
}

/** Starts a program that speaks the protocol. With no input it is a fetcher, whose standard input is empty. */
export function startExecutor(
  [program, ...args]: readonly string[],
  parameters: unknown,
  input: Stream | undefined,
  options: ChildOptions,
): Executor {
  const child = startChild(program, [...args, stringifyJson(parameters)], options);
  const started = performance.now();
  let seconds = 0;
  let hasInputFailed = false;
  const feeding = (input ? feed(child.stdin, input) : Promise.resolve()).then(() => child.stdin.end());
  // Its input is not closed, for it would take the rows so far for all of them.
  feeding.catch(() => {
    hasInputFailed = true;
    return child.stop();
  });

  async function* bytes(): AsyncGenerator<Buffer> {
    yield* child.stdout;
    const exit = await child.exited;
    seconds = Math.round(performance.now() - started) / 1000;
    if (exit.code !== 0 && !hasInputFailed) throw new DataError('STEP_FAILED', `The executor ${describeExit(exit)}`);
    await feeding;
  }
  const reader = new WireReader(bytes());
  return {
    async output() {
      const descriptor = await reader.descriptor();
      if (!descriptor) {
        throw new DataError('STEP_FAILED', 'The executor ended without writing a descriptor.', {
          hint: 'An executor calls spew. A step module has a default export.',
        });
      }
      const local = descriptor.resources.filter(isLocal);
      const tables = local.map(
        ({ name, path }, index): RawRows =>
          () =>
            readRows(reader.table(index), name ?? path),
      );
      return { descriptor, tables };
    },
    finish: () => reader.finish().then(() => seconds),
    async stop() {
      await child.stop();
      child.stdout.destroy();
      reader.close();
    },
  };
}
