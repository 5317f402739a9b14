import { isAscii } from 'node:buffer';

/** V8 asks the system for fresh pages for each string of over 128 KiB, which costs more than decoding it. */
const PIECE_BITS = 16;
const OVERLAP = 4096;

/** UTF-8 that many cells share. At least three spare bytes follow the last cell, so that loops can load whole words. */
export class TextBuffer {
  readonly bytes: Buffer;
  /** For reading four bytes at a time. */
  readonly view: DataView;
  readonly #pieces: (string | undefined)[] = [];
  #isAscii: boolean | undefined;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Decodes one cell. For many, `slice` is faster. */
  decode(start: number, end: number): string {
    return this.bytes.toString('utf8', start, end);
  }

  /** Cuts a cell that is known to be ASCII from one decode of the piece of the buffer in which it starts. */
  sliceAscii(start: number, end: number): string {
    if (end - start > OVERLAP) return this.bytes.toString('latin1', start, end);
    const index = start >> PIECE_BITS;
    const from = index << PIECE_BITS;
    this.#pieces[index] ??= this.bytes.toString('latin1', from, from + (1 << PIECE_BITS) + OVERLAP);
    return this.#pieces[index].slice(start - from, end - from);
  }

  slice(start: number, end: number): string {
    this.#isAscii ??= isAscii(this.bytes);
    if (this.#isAscii) return this.sliceAscii(start, end);
    const { bytes, view } = this;
    let seen = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) seen |= view.getInt32(at, true);
    for (; at < end; at++) seen |= bytes[at];
    return (seen & 0x80808080) === 0 ? this.sliceAscii(start, end) : this.decode(start, end);
  }
}
