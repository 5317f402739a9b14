import type { Worker } from 'node:worker_threads';
import { startThread } from '@decant/io';
import type { Order, Outcome } from './insert-worker.ts';

/** The main thread's end of an insert worker. */
export class InsertThread {
  /** It never will be if it can't start, as in a bundle that lacks its file. */
  isReady = false;
  readonly #worker: Worker;
  readonly #waiting: ((outcome: Outcome) => void)[] = [];
  #death: Outcome | undefined;

  constructor(path: string) {
    this.#worker = startThread(new URL('./sqlite-worker.mjs', import.meta.url), { workerData: path });
    this.#worker.on('message', (message: Outcome | 'ready') => {
      if (message === 'ready') this.isReady = true;
      else this.#waiting.shift()?.(message);
      if (this.#waiting.length === 0) this.#worker.unref();
    });
    this.#worker.on('error', ({ message }) => {
      this.isReady = false;
      this.#death = { insertedCount: 0, failure: { message } };
      for (const settle of this.#waiting.splice(0)) settle(this.#death);
    });
    this.#worker.unref();
  }

  async send(order: Order): Promise<Outcome> {
    if (this.#death) return this.#death;
    this.#worker.postMessage(order);
    this.#worker.ref();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Call when it holds no file. */
  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
