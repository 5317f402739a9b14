import { Spool } from './spool.ts';

/** Makes a stream readable many times. It pulls only as far as some reader has come. */
export class Replay {
  readonly #spool = new Spool();
  readonly #open: () => AsyncIterable<Uint8Array>;
  #upstream: AsyncIterator<Uint8Array> | undefined;
  /** Settles to false at the end. After the end or an error it stays, so that every reader sees the same. */
  #pulling: Promise<boolean> | undefined;

  constructor(open: () => AsyncIterable<Uint8Array>) {
    this.#open = open;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const next = this.#spool.reader();
    for (;;) {
      const chunk = next();
      if (chunk) yield chunk;
      else {
        this.#pulling ??= this.#pull();
        if (!(await this.#pulling)) return;
      }
    }
  }

  async #pull(): Promise<boolean> {
    this.#upstream ??= this.#open()[Symbol.asyncIterator]();
    const { done, value } = await this.#upstream.next();
    if (done) return false;
    this.#spool.add(value);
    this.#pulling = undefined;
    return true;
  }

  close(): void {
    this.#spool.close();
    // Not awaited: a pipe that has gone silent would never answer.
    this.#upstream?.return?.().catch(() => {});
  }
}
