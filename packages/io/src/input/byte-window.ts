import { LIMITS } from '@decant/core';

/** Room after the data, for a sentinel and for loads of whole words. It is zeroed. */
const PADDING = 48;

/**
 * Slides over chunks for a scanner. Each window is a fresh buffer, which the scanner may change and keep, and starts
 * with whatever the scanner could not finish in the last.
 */
export class ByteWindow {
  /** The data, followed by padding. */
  bytes: Buffer = Buffer.alloc(PADDING);
  length = 0;
  /** Where the window starts in the source. */
  offset: number;
  isLast = false;
  readonly #chunks: AsyncIterator<Buffer>;

  constructor(chunks: AsyncIterable<Buffer>, offset: number) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.offset = offset;
  }

  /** Drops the bytes that were consumed, and reads on. */
  async advance(consumed: number): Promise<void> {
    const parts = [this.bytes.subarray(consumed, this.length)];
    const unfinished = parts[0].length;
    let length = unfinished;
    // At least doubling keeps the rescanning of one huge row linear.
    while (!this.isLast && (length === unfinished || length < Math.min(unfinished * 2, LIMITS.rowBytes + 1))) {
      const { done, value } = await this.#chunks.next();
      if (done) this.isLast = true;
      else length += parts[parts.push(value) - 1].length;
    }
    this.bytes = Buffer.concat(parts, length + PADDING);
    this.offset += consumed;
    this.length = length;
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}
