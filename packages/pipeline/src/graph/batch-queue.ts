import { deserialize, serialize } from 'node:v8';
import { Batch, decodeBatch, encodeBatch, type Field, Spool } from '@decant/core';

/** Batches in the order of their coming. The first few are held as they are, and any more wait in a spool. */
export class BatchQueue {
  readonly #mostHeld: number;
  readonly #held: Batch[] = [];
  #spool: { chunks: Spool; next: () => Buffer | undefined } | undefined;
  #spooled = 0;
  #lastIn: readonly Field[] | undefined;
  #lastOut: readonly Field[] = [];

  constructor(mostHeld = 2) {
    this.#mostHeld = mostHeld;
  }

  get size(): number {
    return this.#held.length + this.#spooled;
  }

  add(batch: Batch): void {
    if (this.#spooled === 0 && this.#held.length < this.#mostHeld) {
      this.#held.push(batch);
      return;
    }
    if (!this.#spool) {
      const chunks = new Spool();
      this.#spool = { chunks, next: chunks.reader() };
    }
    this.#spool.chunks.add(batch.fields === this.#lastIn ? Buffer.alloc(0) : serialize(batch.fields));
    this.#spool.chunks.add(encodeBatch(batch));
    this.#lastIn = batch.fields;
    this.#spooled++;
  }

  take(): Batch | undefined {
    if (this.#held.length > 0) return this.#held.shift();
    const [fields, rows] = [this.#spool?.next(), this.#spool?.next()];
    if (!fields || !rows) return undefined;
    if (fields.length > 0) this.#lastOut = deserialize(fields);
    if (--this.#spooled === 0) this.close();
    return new Batch(this.#lastOut, decodeBatch(rows));
  }

  *drain(): Generator<Batch> {
    for (let batch = this.take(); batch; batch = this.take()) yield batch;
  }

  /** Forgets what it holds. */
  close(): void {
    this.#spool?.chunks.close();
    this.#spool = undefined;
    this.#lastIn = undefined;
    this.#held.length = 0;
    this.#spooled = 0;
  }
}
