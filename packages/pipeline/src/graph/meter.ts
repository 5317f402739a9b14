import type { Batch } from '@decant/core';
import { iteratorOf } from '../iterator-of.ts';
import type { Faults } from './faults.ts';
import type { Chunk } from './table.ts';

/** What one step did in a run. */
export interface StepStats {
  readonly name: string;
  readonly phase?: string;
  readonly rowsIn: number;
  readonly rowsOut: number;
  /** At work or waiting on the outside world, but not on other steps. */
  readonly seconds: number;
  readonly errors: number;
  readonly warnings: number;
  readonly dropped: number;
}

/** Counts a step's rows. Its clock runs while something waits for the step, and the step for none of its inputs. */
export class Meter {
  rowsIn = 0;
  rowsOut = 0;
  #demands = 0;
  #waits = 0;
  #since = 0;
  #milliseconds = 0;
  readonly #inputs: AsyncIterator<Chunk>[] = [];

  async working<T>(work: () => Promise<T>): Promise<T> {
    this.#change(1, 0);
    try {
      return await work();
    } finally {
      this.#change(-1, 0);
    }
  }

  async waiting<T>(work: () => Promise<T>): Promise<T> {
    this.#change(0, 1);
    try {
      return await work();
    } finally {
      this.#change(0, -1);
    }
  }

  /** A target's rows. Its clock runs from the handing over of each batch to the call for the next. */
  async *written(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    this.#change(1, 0);
    try {
      for await (const batch of batches) {
        yield batch;
        this.rowsOut += batch.length;
      }
    } finally {
      this.#change(-1, 0);
      await this.end();
    }
  }

  /** Closes the step's inputs. One that stops early, or never reads, must not hold up other branches. */
  async end(): Promise<void> {
    await Promise.all(this.#inputs.splice(0).map((input) => input.return?.()));
  }

  /** An input, counted. */
  intake<T extends Chunk>(chunks: AsyncIterable<T>): AsyncIterableIterator<T> {
    const iterator = chunks[Symbol.asyncIterator]();
    this.#inputs.push(iterator);
    return iteratorOf(
      async () => {
        const next = await this.waiting(() => iterator.next());
        if (!next.done) this.rowsIn += next.value.length;
        return next;
      },
      () => iterator.return?.(),
    );
  }

  stats(name: string, { counts }: Faults): StepStats {
    const { rowsIn, rowsOut } = this;
    const seconds = Math.round(this.#milliseconds) / 1000;
    return { name, rowsIn, rowsOut, seconds, errors: counts.error, warnings: counts.warning, dropped: counts.dropped };
  }

  #change(demands: number, waits: number): void {
    const now = performance.now();
    if (this.#demands > 0 && this.#waits === 0) this.#milliseconds += now - this.#since;
    this.#since = now;
    this.#demands += demands;
    this.#waits += waits;
  }
}
