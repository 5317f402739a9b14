/** A short, fixed run of bytes that is compared or copied four at a time. */
export class Words {
  readonly length: number;
  readonly #words: Int32Array;
  /** Selects the bytes of the last word that belong to the run. */
  readonly #lastMask: number;

  constructor(bytes: Buffer) {
    const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
    this.length = bytes.length;
    this.#words = Int32Array.from({ length: padded.length / 4 }, (_, index) => padded.readInt32LE(index * 4));
    this.#lastMask = -1 >>> ((padded.length - bytes.length) * 8);
  }

  /** The view must end in a word of bytes that the run doesn't have, such as zeros. */
  isAt(view: DataView, at: number): boolean {
    const words = this.#words;
    const last = words.length - 1;
    for (let index = 0; index < last; index++) if (view.getInt32(at + index * 4, true) !== words[index]) return false;
    return (view.getInt32(at + last * 4, true) & this.#lastMask) === words[last];
  }

  /** Gives the offset after the run. Up to three bytes beyond it are overwritten. */
  copyTo(view: DataView, at: number): number {
    const words = this.#words;
    for (let index = 0; index < words.length; index++) view.setInt32(at + index * 4, words[index], true);
    return at + this.length;
  }
}
