import { isAscii } from 'node:buffer';

/** UTF-8 that many cells share. At least three spare bytes follow the last cell, so that loops can load whole words. */
export class TextBuffer {
  readonly bytes: Buffer;
  /** For reading four bytes at a time. */
  readonly view: DataView;
  #latin1: string | undefined;
  #isAscii = false;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Decodes one cell. For many, `slice` is faster. */
  decode(start: number, end: number): string {
    return this.bytes.toString('utf8', start, end);
  }

  /** Cuts a cell that is known to be ASCII from one decode of the whole buffer. */
  sliceAscii(start: number, end: number): string {
    if (this.#latin1 === undefined) {
      this.#latin1 = this.bytes.toString('latin1');
      this.#isAscii = isAscii(this.bytes);
    }
    return this.#latin1.slice(start, end);
  }

  slice(start: number, end: number): string {
    if (this.#isAscii) return this.sliceAscii(start, end);
    const { bytes, view } = this;
    let seen = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) seen |= view.getInt32(at, true);
    for (; at < end; at++) seen |= bytes[at];
    return (seen & 0x80808080) === 0 ? this.sliceAscii(start, end) : this.decode(start, end);
  }
}
