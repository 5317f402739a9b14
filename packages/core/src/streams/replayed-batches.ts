import type { RawBatch } from '../batch/raw-batch.ts';
import { decodeBatch, encodeBatch } from './batch-codec.ts';
import { Replay } from './replay.ts';

/** Batches that can be produced only once, made readable many times. */
export class ReplayedBatches {
  readonly #replay: Replay;

  constructor(produce: () => AsyncIterable<RawBatch>) {
    this.#replay = new Replay(async function* () {
      for await (const batch of produce()) yield encodeBatch(batch);
    });
  }

  async *batches(): AsyncGenerator<RawBatch> {
    for await (const bytes of this.#replay.chunks()) yield decodeBatch(bytes);
  }

  close(): void {
    this.#replay.close();
  }
}
