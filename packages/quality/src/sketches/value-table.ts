import { ByteWriter, TextBuffer } from '@decant/core';
import { prefetch, RUN_LENGTH, Run } from './run.ts';

/** Longer values are counted in full, but only their start is kept for showing. */
const KEPT_BYTES = 96;

/**
 * An entry is six words: a hash in two halves, the value's offset among the kept bytes, its length and tag, and its
 * count as a double. Side by side, they cost one miss of the cache.
 */
const WORDS = 6;
const [HIGH, OFFSET, LENGTH_AND_TAG] = [1, 2, 3];
const DOUBLES = 3;
const COUNT = 2;
const TAG_BITS = 4;
const TAG_MASK = 2 ** TAG_BITS - 1;
/** An index of up to this many slots is cheap, and is kept emptier, so that fewer values collide. */
const SMALL_INDEX = 2 ** 14;

export interface ValueTableState {
  readonly size: number;
  readonly words: Int32Array;
  readonly kept: Uint8Array;
}

const merging = new Run();

/** Counts values by their hash, and keeps the text of each. Entries are numbered from 0, in order of arrival. */
export class ValueTable {
  size = 0;
  #words = new Int32Array(0);
  #doubles = new Float64Array(0);
  /**
   * Open addressing. A free slot is 0. Any other has an entry's number plus 1 and, in the bits above, some of its hash,
   * so that a wrong entry is seldom fetched.
   */
  #index = new Int32Array(0);
  #kept = new ByteWriter(64);

  /** The bytes that `startOf` and `endOf` point into, until the table next changes. */
  get text(): TextBuffer {
    return new TextBuffer(this.#kept.bytes.subarray(0, this.#kept.length + 3));
  }

  countOf(entry: number): number {
    return this.#doubles[entry * DOUBLES + COUNT];
  }

  tagOf(entry: number): number {
    return this.#words[entry * WORDS + LENGTH_AND_TAG] & TAG_MASK;
  }

  startOf(entry: number): number {
    return this.#words[entry * WORDS + OFFSET];
  }

  endOf(entry: number): number {
    return this.startOf(entry) + Math.min(this.#words[entry * WORDS + LENGTH_AND_TAG] >> TAG_BITS, KEPT_BYTES);
  }

  isCut(entry: number): boolean {
    return this.#words[entry * WORDS + LENGTH_AND_TAG] >> TAG_BITS > KEPT_BYTES;
  }

  /** Counts a run whose texts are in `view`, and sets its `entries`. */
  add(run: Run, view: DataView): void {
    const known = this.size;
    this.#reserve(known + run.length);
    prefetch(this.#index, run);
    if (known > RUN_LENGTH) this.#prefetchEntries(run);
    this.size = this.#count(run);
    this.#kept.reserve((this.size - known) * KEPT_BYTES);
    this.#kept.length = this.#keepTexts(known, run, view);
  }

  /** Like `prefetch`, for the entry in each value's first slot. What it leaves in `entries` means nothing. */
  #prefetchEntries({ length, lows, entries }: Run): void {
    const words = this.#words;
    const index = this.#index;
    const mask = index.length - 1;
    for (let at = 0; at < length; at++) entries[at] = index[lows[at] & mask] & mask;
    let seen = 0;
    // Takes 1 from all but 0, so that a free slot stays within the array.
    for (let at = 0; at < length; at++) seen |= words[(entries[at] + (-entries[at] >> 31)) * WORDS + LENGTH_AND_TAG];
    entries[0] = seen;
  }

  /** Gives the new size. */
  #count({ length, lows, highs, weights, entries }: Run): number {
    const words = this.#words;
    const doubles = this.#doubles;
    const index = this.#index;
    const mask = index.length - 1;
    let size = this.size;
    for (let at = 0; at < length; at++) {
      const low = lows[at];
      const high = highs[at];
      let slot = low & mask;
      let entry = -1;
      for (let held = index[slot]; held !== 0; held = index[slot]) {
        const first = ((held & mask) - 1) * WORDS;
        if (((held ^ high) & ~mask) === 0 && words[first] === low && words[first + HIGH] === high) {
          entry = (held & mask) - 1;
          break;
        }
        slot = (slot + 1) & mask;
      }
      if (entry >= 0) doubles[entry * DOUBLES + COUNT] += weights[at];
      else {
        entry = size++;
        index[slot] = size | (high & ~mask);
        words[entry * WORDS] = low;
        words[entry * WORDS + HIGH] = high;
        words[entry * WORDS + OFFSET] = at;
        doubles[entry * DOUBLES + COUNT] = weights[at];
      }
      entries[at] = entry;
    }
    return size;
  }

  /** Takes `deduction` from every count, and drops the values of which nothing remains. */
  deduct(deduction: number): void {
    const words = this.#words;
    const doubles = this.#doubles;
    const { bytes } = this.#kept;
    let size = 0;
    let keptLength = 0;
    for (let entry = 0; entry < this.size; entry++) {
      const count = doubles[entry * DOUBLES + COUNT] - deduction;
      if (count <= 0) continue;
      const start = this.startOf(entry);
      const end = this.endOf(entry);
      for (let word = 0; word <= LENGTH_AND_TAG; word++) words[size * WORDS + word] = words[entry * WORDS + word];
      words[size * WORDS + OFFSET] = keptLength;
      doubles[size++ * DOUBLES + COUNT] = count;
      for (let at = start; at < end; at++) bytes[keptLength++] = bytes[at];
    }
    this.size = size;
    this.#kept.length = keptLength;
    this.#index.fill(0);
    this.#fillIndex();
  }

  state(): ValueTableState {
    return { size: this.size, words: this.#words.slice(0, this.size * WORDS), kept: new Uint8Array(this.text.bytes) };
  }

  merge(other: ValueTableState): void {
    const view = new DataView(other.kept.buffer, other.kept.byteOffset, other.kept.length);
    // Doubles must lie at a multiple of eight bytes.
    const words = other.words.byteOffset % 8 === 0 ? other.words : other.words.slice();
    this.#reserve(other.size);
    const doubles = new Float64Array(words.buffer, words.byteOffset, other.size * DOUBLES);
    for (let first = 0; first < other.size; first += RUN_LENGTH) {
      merging.length = Math.min(RUN_LENGTH, other.size - first);
      for (let at = 0, entry = first; at < merging.length; at++, entry++) {
        merging.lows[at] = words[entry * WORDS];
        merging.highs[at] = words[entry * WORDS + HIGH];
        merging.starts[at] = words[entry * WORDS + OFFSET];
        merging.ends[at] = merging.starts[at] + (words[entry * WORDS + LENGTH_AND_TAG] >> TAG_BITS);
        merging.tags[at] = words[entry * WORDS + LENGTH_AND_TAG] & TAG_MASK;
        merging.weights[at] = doubles[entry * DOUBLES + COUNT];
      }
      this.add(merging, view);
    }
  }

  forEachHash(take: (low: number, high: number) => void): void {
    const words = this.#words;
    for (let at = 0; at < this.size * WORDS; at += WORDS) take(words[at], words[at + HIGH]);
  }

  /** The count of the value that is `place`th by count, from 1; 0 if there are fewer values. */
  countAtPlace(place: number): number {
    if (place > this.size) return 0;
    // The answer is most often small, and tallying the small counts finds it without sorting.
    const tallies = new Int32Array(64);
    const large: number[] = [];
    for (let entry = 0; entry < this.size; entry++) {
      const count = this.countOf(entry);
      if (count < tallies.length) tallies[count | 0]++;
      else large.push(count);
    }
    if (place <= large.length) return new Float64Array(large).sort()[large.length - place];
    let count = tallies.length;
    for (let passed = large.length; passed < place; passed += tallies[count]) count--;
    return count;
  }

  /** Copies the texts of the entries from `first` on, whose offsets are as yet their places in the run. Gives where they end. */
  #keepTexts(first: number, { starts, ends, tags }: Run, view: DataView): number {
    const words = this.#words;
    const last = this.size * WORDS;
    const output = this.#kept.view;
    let offset = this.#kept.length;
    for (let at = first * WORDS; at < last; at += WORDS) {
      const place = words[at + OFFSET];
      const start = starts[place];
      const length = Math.min(ends[place] - start, KEPT_BYTES + 1);
      const keptLength = Math.min(length, KEPT_BYTES);
      words[at + OFFSET] = offset;
      words[at + LENGTH_AND_TAG] = (length << TAG_BITS) | tags[place];
      for (let byte = 0; byte < keptLength; byte += 4)
        output.setInt32(offset + byte, view.getInt32(start + byte, true), true);
      offset += keptLength;
    }
    return offset;
  }

  #reserve(size: number): void {
    if (size * WORDS <= this.#words.length) return;
    const capacity = 2 ** Math.ceil(Math.log2(size));
    const words = new Int32Array(capacity * WORDS);
    words.set(this.#words.subarray(0, this.size * WORDS));
    this.#words = words;
    this.#doubles = new Float64Array(words.buffer);
    this.#index = new Int32Array(capacity * (capacity * 4 <= SMALL_INDEX ? 4 : 2));
    this.#fillIndex();
  }

  #fillIndex(): void {
    const words = this.#words;
    const index = this.#index;
    const mask = index.length - 1;
    for (let entry = 0; entry < this.size; entry++) {
      let slot = words[entry * WORDS] & mask;
      while (index[slot] !== 0) slot = (slot + 1) & mask;
      index[slot] = (entry + 1) | (words[entry * WORDS + HIGH] & ~mask);
    }
  }
}
