import { randomBytes } from 'node:crypto';
import type { ByteWriter } from '@decant/core';

const COUNTER_LIMIT = 1 << 24;

/** Makes ObjectIds that ascend: the time, five random bytes and a counter. */
export class ObjectIds {
  #high = 0;
  #low = 0;
  #seconds = 0;
  #counter = COUNTER_LIMIT;

  /** Reads the clock, which is too slow to do for every id. */
  tick(): void {
    this.#seconds = Math.floor(Date.now() / 1000);
  }

  put(writer: ByteWriter): void {
    if (this.#counter === COUNTER_LIMIT) {
      const random = randomBytes(5);
      this.#high = random.readInt32BE();
      this.#low = random[4] << 24;
      this.#counter = 0;
    }
    writer.reserve(12);
    writer.view.setUint32(writer.length, this.#seconds);
    writer.view.setInt32(writer.length + 4, this.#high);
    writer.view.setInt32(writer.length + 8, this.#low | this.#counter++);
    writer.length += 12;
  }
}
