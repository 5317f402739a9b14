import type { ByteSink } from '../contracts/format.ts';
import { ByteWriter } from './byte-writer.ts';

/** Sends what an encoder writes to a sink, in memory that is used again once the sink is done with it. */
export class RecyclingSink {
  readonly #sink: ByteSink;
  readonly #spare: ByteWriter[] = [];
  #expectedBytes = 1024;

  constructor(sink: ByteSink) {
    this.#sink = sink;
  }

  write(encode: (writer: ByteWriter) => void): Promise<void> {
    const writer = this.#spare.pop() ?? new ByteWriter(this.#expectedBytes);
    writer.length = 0;
    encode(writer);
    this.#expectedBytes = Math.ceil(writer.length * 1.05);
    return this.#sink.write(writer.written(), () => this.#spare.push(writer));
  }
}
