const LF = 0x0a;
const CR = 0x0d;

/** Hands out the bytes of a text up to the start of a given line. Lines end as the formats' readers end them. */
export class LineReader {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #loneReturnEndsLine: boolean;
  #rest: Buffer = Buffer.alloc(0);
  #line = 1;
  #followsReturn = false;

  constructor(chunks: AsyncIterable<Buffer>, loneReturnEndsLine: boolean) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#loneReturnEndsLine = loneReturnEndsLine;
  }

  async *upTo(line: number): AsyncGenerator<Buffer> {
    while (this.#line < line) {
      if (this.#rest.length === 0) {
        const { done, value } = await this.#chunks.next();
        if (done) return;
        this.#rest = value;
      }
      const bytes = this.#rest;
      const end = this.#scan(bytes, line);
      this.#rest = bytes.subarray(end);
      yield bytes.subarray(0, end);
    }
  }

  async skipTo(line: number): Promise<void> {
    for await (const _ of this.upTo(line));
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }

  #scan(bytes: Buffer, wanted: number): number {
    let [line, followsReturn, at] = [this.#line, this.#followsReturn, 0];
    while (at < bytes.length && line < wanted) {
      const byte = bytes[at];
      if (followsReturn && byte !== LF) line++;
      else if (++at && byte === LF) line++;
      followsReturn = byte === CR && !followsReturn && this.#loneReturnEndsLine;
    }
    [this.#line, this.#followsReturn] = [line, followsReturn];
    return at;
  }
}
