import { ByteWriter } from '@decant/core';

/** Longer values are counted in full, but only their start is kept for showing. */
export const KEPT_BYTES = 96;

/** A slot is a hash in two halves, the value's offset among the kept bytes, and its length and tag. */
const SLOT = 4;
const TAG_BITS = 4;

export interface CountedValue {
  readonly text: string;
  readonly tag: number;
  readonly count: number;
  readonly isCut: boolean;
}

/** Counts values by their hash, and keeps the text of each. */
export class ValueTable {
  size = 0;
  #slots: Int32Array;
  #counts: Float64Array;
  readonly #kept = new ByteWriter(256);

  constructor(capacity = 16) {
    this.#slots = new Int32Array(capacity * SLOT);
    this.#counts = new Float64Array(capacity);
  }

  /** Says whether the value is new. */
  add(low: number, high: number, count: number, view: DataView, start: number, length: number, tag: number): boolean {
    const slot = this.#slotFor(low, high);
    const isNew = this.#counts[slot] === 0;
    this.#counts[slot] += count;
    if (!isNew) return false;
    const kept = this.#kept;
    const keptLength = Math.min(length, KEPT_BYTES);
    const slots = this.#slots;
    slots[slot * SLOT] = low;
    slots[slot * SLOT + 1] = high;
    slots[slot * SLOT + 2] = kept.length;
    slots[slot * SLOT + 3] = (Math.min(length, KEPT_BYTES + 1) << TAG_BITS) | tag;
    kept.reserve(keptLength);
    for (let at = 0; at < keptLength; at += 4)
      kept.view.setInt32(kept.length + at, view.getInt32(start + at, true), true);
    kept.length += keptLength;
    if (++this.size * 3 > this.#counts.length * 2) this.#grow();
    return true;
  }

  /** Adds every value to another table, each count less `deduction`, leaving out those of which nothing remains. */
  pourInto(other: ValueTable, deduction = 0): void {
    const slots = this.#slots;
    const counts = this.#counts;
    for (let slot = 0, at = 0; slot < counts.length; slot++, at += SLOT) {
      if (counts[slot] <= deduction) continue;
      const [length, tag] = [slots[at + 3] >> TAG_BITS, slots[at + 3] & (2 ** TAG_BITS - 1)];
      other.add(slots[at], slots[at + 1], counts[slot] - deduction, this.#kept.view, slots[at + 2], length, tag);
    }
  }

  forEachHash(take: (low: number, high: number) => void): void {
    for (let slot = 0; slot < this.#counts.length; slot++) {
      if (this.#counts[slot] > 0) take(this.#slots[slot * SLOT], this.#slots[slot * SLOT + 1]);
    }
  }

  /** The count of the value that is `place`th by count, from 1; 0 if there are fewer values. */
  countAtPlace(place: number): number {
    const repeats = this.#counts.filter((count) => count > 1);
    if (place > repeats.length) return place > this.size ? 0 : 1;
    return repeats.sort()[repeats.length - place];
  }

  /** The values that were counted at least `least` times, in no useful order. */
  values(least = 1): CountedValue[] {
    const values: CountedValue[] = [];
    this.#counts.forEach((count, slot) => {
      if (count < least || count === 0) return;
      const [start, packed] = [this.#slots[slot * SLOT + 2], this.#slots[slot * SLOT + 3]];
      const length = packed >> TAG_BITS;
      const text = this.#kept.bytes.toString('utf8', start, start + Math.min(length, KEPT_BYTES));
      values.push({ text, tag: packed & (2 ** TAG_BITS - 1), count, isCut: length > KEPT_BYTES });
    });
    return values;
  }

  #slotFor(low: number, high: number): number {
    const slots = this.#slots;
    const counts = this.#counts;
    const mask = counts.length - 1;
    // Scrambled by the size, or values poured in from a larger table would arrive in clumps.
    let slot = (Math.imul(low ^ high, mask * 2 + 0x9e3779b1) >>> 8) & mask;
    while (counts[slot] !== 0 && (slots[slot * SLOT] !== low || slots[slot * SLOT + 1] !== high))
      slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    const slots = this.#slots;
    const counts = this.#counts;
    this.#slots = new Int32Array(slots.length * 2);
    this.#counts = new Float64Array(counts.length * 2);
    for (let from = 0; from < counts.length; from++) {
      if (counts[from] === 0) continue;
      const to = this.#slotFor(slots[from * SLOT], slots[from * SLOT + 1]);
      this.#counts[to] = counts[from];
      for (let word = 0; word < SLOT; word++) this.#slots[to * SLOT + word] = slots[from * SLOT + word];
    }
  }
}
