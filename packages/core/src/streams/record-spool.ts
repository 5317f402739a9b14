import type { Batch } from '../batch/batch.ts';
import { packed } from '../batch/pack-text.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { Pins } from '../inference/pins.ts';
import { Survey } from '../inference/survey.ts';
import type { Typing } from '../inference/typing.ts';
import { decodeBatch, encodeBatch } from './batch-codec.ts';
import { Spool } from './spool.ts';

/** Holds a target's records until the last has come, and its fields can be inferred from all of them. */
export class RecordSpool {
  readonly #spool = new Spool();
  readonly #survey = new Survey({ pins: new Pins() });

  add(batch: RawBatch): void {
    this.#survey.observe(batch);
    // As text, the cells are cheaper to spool, and need no second check of their type.
    this.#spool.add(encodeBatch({ ...batch, names: batch.names, columns: batch.columns.map(packed) }));
  }

  conclude(): Typing {
    return this.#survey.conclude();
  }

  *batches(typing: Typing): Generator<Batch> {
    const next = this.#spool.reader();
    for (let bytes = next(); bytes; bytes = next()) yield typing.apply(decodeBatch(bytes));
  }

  close(): void {
    this.#spool.close();
  }
}
