import { Replay } from '@decant/core';
import { byteRange, type Input } from './input.ts';

export type ByteStream = AsyncIterable<Uint8Array | string>;

/** A pipe or an upload, spooled as it is read so that it can be read again. */
export class StreamInput implements Input {
  readonly name: string;
  readonly #replay: Replay;

  constructor(name: string, open: () => ByteStream) {
    this.name = name;
    this.#replay = new Replay(async function* () {
      for await (const chunk of open()) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    });
  }

  chunks(start?: number, end?: number): AsyncIterable<Buffer> {
    return byteRange(this.#replay.chunks(), start, end);
  }

  close(): void {
    this.#replay.close();
  }
}
