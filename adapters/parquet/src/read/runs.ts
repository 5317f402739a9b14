import type { DataReader } from 'hyparquet';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { cursorAt, endsEarly } from './cursor.ts';

/**
 * Levels and dictionary indexes, which are runs of one repeated number or of bit-packed ones. hyparquet decodes only a
 * whole page of them, and believes any length that a damaged run gives.
 */
export class Runs {
  readonly #bytes: Buffer;
  readonly #reader: DataReader;
  readonly #width: number;
  #left = 0;
  /** Nothing in a bit-packed run. */
  #repeated: number | undefined;
  /** The bits of the last byte read that belong to the next number. */
  #spareBits = 0;

  constructor(bytes: Buffer, width: number) {
    if (!(width <= 32)) throw new Error('a page has no valid bit width');
    this.#bytes = bytes;
    this.#reader = cursorAt(bytes);
    this.#width = width;
  }

  next(count: number): Int32Array {
    const numbers = new Int32Array(count);
    for (let done = 0; done < count && this.#width > 0; ) {
      if (this.#left === 0) this.#startRun();
      const end = Math.min(count, done + this.#left);
      if (this.#repeated === undefined) this.#unpack(numbers, done, end);
      else numbers.fill(this.#repeated, done, end);
      this.#left -= end - done;
      done = end;
    }
    return numbers;
  }

  #startRun(): void {
    const header = readVarInt(this.#reader);
    const isPacked = (header & 1) === 1;
    this.#left = (header >>> 1) * (isPacked ? 8 : 1);
    this.#repeated = undefined;
    if (isPacked) return;
    const length = (this.#width + 7) >> 3;
    this.#repeated = this.#bytes.readUIntLE(this.#reader.offset, length);
    this.#reader.offset += length;
  }

  #unpack(numbers: Int32Array, from: number, end: number): void {
    const bytes = this.#bytes;
    const width = this.#width;
    const mask = -1 >>> (32 - width);
    let at = this.#reader.offset;
    let bits = this.#spareBits;
    for (let index = from; index < end; index++) {
      let number = bytes[at - 1] >>> (8 - bits);
      for (; bits < width; bits += 8) number |= bytes[at++] << bits;
      numbers[index] = number & mask;
      bits -= width;
    }
    if (at > bytes.length) throw endsEarly();
    this.#reader.offset = at;
    this.#spareBits = bits;
  }
}
