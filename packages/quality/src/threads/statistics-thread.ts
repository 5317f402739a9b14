import type { Worker } from 'node:worker_threads';
import { type Batch, RunError } from '@decant/core';
import { startThread } from '@decant/io';
import type { Budget } from '../statistics/budget.ts';
import { byStorageType } from '../statistics/by-storage-type.ts';
import type { FieldStatistics } from '../statistics/field-statistics.ts';
import type { FieldSummary } from '../statistics/summary.ts';
import { NOT_READY, type Request, unboxDecimals } from './messages.ts';
import { share } from './shared-batch.ts';

const MOST_WAITING_BYTES = 4 << 20;

/** A second thread, which takes over the statistics of some fields. */
export class StatisticsThread {
  /** Its fields, by their place in a batch. */
  readonly indexes: number[] = [];
  /** How many batches it has finished. Being shared, this can be read without a turn of the event loop. */
  readonly #finished = new Int32Array(new SharedArrayBuffer(4)).fill(NOT_READY);
  readonly #worker: Worker;
  /** The memory of the batches that it has yet to finish, and of those that it has. */
  readonly #lent: SharedArrayBuffer[] = [];
  readonly #spare: SharedArrayBuffer[] = [];
  #sentCount = 0;
  #summaries: FieldSummary[] | undefined;
  #failure: Error | undefined;
  #wake: (() => void) | undefined;

  constructor() {
    this.#worker = startThread(new URL('./audit-worker.mjs', import.meta.url), {
      workerData: this.#finished,
      // It makes little garbage, so a large nursery would only take memory.
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    this.#worker.on('message', (summaries: unknown) => {
      if (summaries) this.#summaries = unboxDecimals(summaries) as FieldSummary[];
      this.#wake?.();
    });
    this.#worker.on('error', (cause) => {
      this.#failure = new RunError('INVALID_STATE', `The audit's second thread failed: ${cause.message}`, { cause });
      this.#wake?.();
    });
  }

  /** It never will be if it can't start, as in a bundle that lacks its file. */
  get isReady(): boolean {
    return Atomics.load(this.#finished, 0) !== NOT_READY;
  }

  /** How many batches it has yet to finish. */
  get backlog(): number {
    return this.#sentCount - Atomics.load(this.#finished, 0);
  }

  /** It carries on from exactly where `statistics` has got to. */
  adopt(index: number, statistics: FieldStatistics, budget: Budget): void {
    this.indexes.push(index);
    this.#send({ kind: 'adopt', field: statistics.field, budget, state: statistics.state() });
  }

  /** Waits only while the thread is too far behind. */
  async probe({ columns, fields, positions }: Batch): Promise<void> {
    await this.#until(() => {
      this.#spare.push(...this.#lent.splice(0, this.#lent.length - this.backlog));
      return this.#lent.reduce((bytes, { byteLength }) => bytes + byteLength, 0) < MOST_WAITING_BYTES;
    });
    const texts = this.indexes.map((index) => byStorageType(columns[index], fields[index].type));
    const batch = share(texts, positions, this.#spare.pop());
    this.#lent.push(batch.memory);
    this.#sentCount++;
    this.#send({ kind: 'probe', batch });
  }

  /** In the order of `indexes`. */
  async summaries(): Promise<FieldSummary[]> {
    this.#send({ kind: 'summarize' });
    await this.#until(() => this.#summaries !== undefined);
    return this.#summaries ?? [];
  }

  close(): void {
    void this.#worker.terminate();
  }

  #send(request: Request): void {
    this.#worker.postMessage(request);
  }

  async #until(holds: () => boolean): Promise<void> {
    while (!holds()) {
      if (this.#failure) throw this.#failure;
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
  }
}
