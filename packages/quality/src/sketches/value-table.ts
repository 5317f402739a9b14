import { ByteWriter } from '@decant/core';

/** Longer values are counted in full, but only their start is kept for showing. */
const KEPT_BYTES = 96;

/**
 * A slot is six words: a hash in two halves, the value's offset among the kept bytes, its length and tag, and its count
 * as a double. Side by side, they cost one miss of the cache.
 */
const SLOT = 6;
const COUNT = 2;
const TAG_BITS = 4;
const TAG_MASK = 2 ** TAG_BITS - 1;

export interface CountedValue {
  readonly text: string;
  readonly tag: number;
  readonly count: number;
  readonly isCut: boolean;
}

/** The slots that are in use, and the bytes that they point into. */
export interface ValueTableState {
  readonly size: number;
  readonly slots: Int32Array;
  readonly kept: Uint8Array;
}

/** Counts values by their hash, and keeps the text of each. */
export class ValueTable {
  size = 0;
  #capacity: number;
  #words: Int32Array;
  #doubles: Float64Array;
  readonly #kept = new ByteWriter(256);

  constructor(capacity = 16) {
    this.#capacity = capacity;
    this.#words = new Int32Array(capacity * SLOT);
    this.#doubles = new Float64Array(this.#words.buffer);
  }

  /** Says whether the value is new. */
  add(low: number, high: number, count: number, view: DataView, start: number, length: number, tag: number): boolean {
    const at = this.#slotFor(low, high);
    const before = this.#doubles[(at >> 1) + COUNT];
    this.#doubles[(at >> 1) + COUNT] = before + count;
    if (before !== 0) return false;
    this.#words[at] = low;
    this.#words[at + 1] = high;
    this.#words[at + 2] = this.#keep(view, start, Math.min(length, KEPT_BYTES));
    this.#words[at + 3] = (Math.min(length, KEPT_BYTES + 1) << TAG_BITS) | tag;
    if (++this.size * 3 > this.#capacity * 2) this.#grow();
    return true;
  }

  clear(): void {
    this.#words.fill(0);
    this.#kept.length = 0;
    this.size = 0;
  }

  /** Adds every value to another table, each count less `deduction`, leaving out those of which nothing remains. */
  pourInto(other: ValueTable, deduction = 0): void {
    const words = this.#words;
    for (let at = 0; at < words.length; at += SLOT) {
      const count = this.#countAt(at) - deduction;
      if (count <= 0) continue;
      other.add(
        words[at],
        words[at + 1],
        count,
        this.#kept.view,
        words[at + 2],
        words[at + 3] >> TAG_BITS,
        words[at + 3] & TAG_MASK,
      );
    }
  }

  state(): ValueTableState {
    const slots = new Int32Array(this.size * SLOT);
    for (let at = 0, to = 0; at < this.#words.length; at += SLOT) {
      if (this.#countAt(at) > 0) for (let word = 0; word < SLOT; word++) slots[to++] = this.#words[at + word];
    }
    return { size: this.size, slots, kept: this.#kept.bytes.subarray(0, this.#kept.length + 3) };
  }

  merge({ slots, kept }: ValueTableState): void {
    const words = slots.slice();
    const counts = new Float64Array(words.buffer);
    const view = new DataView(kept.buffer, kept.byteOffset, kept.length);
    for (let at = 0; at < words.length; at += SLOT) {
      const [count, lengthAndTag] = [counts[(at >> 1) + COUNT], words[at + 3]];
      this.add(words[at], words[at + 1], count, view, words[at + 2], lengthAndTag >> TAG_BITS, lengthAndTag & TAG_MASK);
    }
  }

  forEachHash(take: (low: number, high: number) => void): void {
    const words = this.#words;
    for (let at = 0; at < words.length; at += SLOT) if (this.#countAt(at) > 0) take(words[at], words[at + 1]);
  }

  /** The count of the value that is `place`th by count, from 1; 0 if there are fewer values. */
  countAtPlace(place: number): number {
    const repeats: number[] = [];
    for (let at = 0; at < this.#words.length; at += SLOT) if (this.#countAt(at) > 1) repeats.push(this.#countAt(at));
    if (place > repeats.length) return place > this.size ? 0 : 1;
    return new Float64Array(repeats).sort()[repeats.length - place];
  }

  /** The values that were counted at least `least` times, in no useful order. */
  *values(least = 1): Generator<CountedValue> {
    const words = this.#words;
    for (let at = 0; at < words.length; at += SLOT) {
      const count = this.#countAt(at);
      if (count < least) continue;
      const length = words[at + 3] >> TAG_BITS;
      const text = this.#kept.bytes.toString('utf8', words[at + 2], words[at + 2] + Math.min(length, KEPT_BYTES));
      yield { text, tag: words[at + 3] & TAG_MASK, count, isCut: length > KEPT_BYTES };
    }
  }

  #countAt(at: number): number {
    return this.#doubles[(at >> 1) + COUNT];
  }

  #keep(view: DataView, start: number, length: number): number {
    const kept = this.#kept;
    kept.reserve(length);
    const { view: output, length: offset } = kept;
    for (let at = 0; at < length; at += 4) output.setInt32(offset + at, view.getInt32(start + at, true), true);
    kept.length = offset + length;
    return offset;
  }

  /** The first word of the slot that holds this hash, or of the free one that would. */
  #slotFor(low: number, high: number): number {
    const words = this.#words;
    const mask = this.#capacity - 1;
    // Scrambled by the size, or values poured in from a larger table would arrive in clumps.
    for (let slot = (Math.imul(low ^ high, (mask * 2 - 0x61c8864f) | 0) >>> 8) & mask; ; slot = (slot + 1) & mask) {
      const at = slot * SLOT;
      if ((words[at] === low && words[at + 1] === high) || this.#countAt(at) === 0) return at;
    }
  }

  #grow(): void {
    const [words, doubles] = [this.#words, this.#doubles];
    this.#capacity *= 2;
    this.#words = new Int32Array(this.#capacity * SLOT);
    this.#doubles = new Float64Array(this.#words.buffer);
    for (let from = 0; from < words.length; from += SLOT) {
      if (doubles[(from >> 1) + COUNT] === 0) continue;
      const to = this.#slotFor(words[from], words[from + 1]);
      for (let word = 0; word < SLOT; word++) this.#words[to + word] = words[from + word];
    }
  }
}
