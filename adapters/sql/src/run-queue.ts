import type { Readable } from 'node:stream';
import { ByteWriter, type DecantError } from '@decant/core';
import { RUN_BYTES } from './row-runs.ts';

/** Rows as a server sent them, one after another. */
export interface RawRun {
  readonly writer: ByteWriter;
  rowCount: number;
}

function newRun(): RawRun {
  // With room for the row that fills it.
  return { writer: new ByteWriter(RUN_BYTES + 4096), rowCount: 0 };
}

/** Gathers the rows of a result into runs, and has the server send them only as fast as those are taken. */
export class RunQueue {
  readonly #socket: Pick<Readable, 'pause' | 'resume'>;
  readonly #full: RawRun[] = [];
  #run = newRun();
  #outcome: { error?: DecantError } | undefined;
  #wake = (): void => {};

  constructor(socket: Pick<Readable, 'pause' | 'resume'>) {
    this.#socket = socket;
  }

  add(row: Uint8Array): void {
    const { writer } = this.#run;
    writer.reserve(row.length);
    writer.bytes.set(row, writer.length);
    writer.length += row.length;
    this.#run.rowCount++;
    if (writer.length < RUN_BYTES) return;
    this.#full.push(this.#run);
    this.#run = newRun();
    // The rest of the chunk that has arrived is still added.
    this.#socket.pause();
    this.#wake();
  }

  end(error?: DecantError): void {
    if (this.#outcome) return;
    this.#outcome = { error };
    if (this.#run.rowCount > 0) this.#full.push(this.#run);
    this.#socket.resume();
    this.#wake();
  }

  /** Nothing at the end. */
  async next(): Promise<RawRun | undefined> {
    while (this.#full.length === 0 && !this.#outcome) {
      this.#socket.resume();
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    if (this.#outcome?.error) throw this.#outcome.error;
    return this.#full.shift();
  }

  async skipRest(): Promise<void> {
    while (await this.next());
  }
}
