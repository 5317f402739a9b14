import type { Worker } from 'node:worker_threads';
import { startThread } from '@decant/io';
import type { Job } from './worker.ts';

/** The main thread's end of a worker. */
export class SqliteThread<Order, Outcome> {
  /** It never will be if it can't start, as in a bundle that lacks its file. */
  isReady = false;
  readonly #worker: Worker;
  readonly #waiting: ((outcome: Outcome) => void)[] = [];
  #death: { outcome: Outcome } | undefined;

  /** `afterDeath` gives the outcome of every order once the worker has failed. */
  constructor(job: Job, afterDeath: (error: Error) => Outcome) {
    this.#worker = startThread(new URL('./sqlite-worker.mjs', import.meta.url), { workerData: job });
    this.#worker.on('message', (message: Outcome | 'ready') => {
      if (message === 'ready') this.isReady = true;
      else this.#waiting.shift()?.(message);
      if (this.#waiting.length === 0) this.#worker.unref();
    });
    this.#worker.on('error', (error) => {
      this.isReady = false;
      this.#death = { outcome: afterDeath(error) };
      for (const settle of this.#waiting.splice(0)) settle(this.#death.outcome);
    });
    this.#worker.unref();
  }

  async send(order: Order): Promise<Outcome> {
    if (this.#death) return this.#death.outcome;
    this.#worker.postMessage(order);
    this.#worker.ref();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Call when it holds no file. */
  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
