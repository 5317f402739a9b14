import { type Cursor, ENTRY_HEAD, Entry, keyEndOf } from './entries.ts';
import { type SpanWriter, wordAt } from './span.ts';

/** From this many on, counting is faster than inserting. */
const MANY = 48;
const BYTE_VALUES = 256;

/** Where entries start, and four bytes of each one's key. */
class Words {
  readonly words: Uint32Array;
  readonly starts: Int32Array;
  readonly #spareWords: Uint32Array;
  readonly #spareStarts: Int32Array;
  readonly #places = new Int32Array(BYTE_VALUES);

  constructor(count: number) {
    this.words = new Uint32Array(count);
    this.starts = new Int32Array(count);
    this.#spareWords = new Uint32Array(count);
    this.#spareStarts = new Int32Array(count);
  }

  /** A stable sort of a stretch by its words, which differ only in these bits. */
  sort(from: number, to: number, differing: number): void {
    if (to - from < MANY) this.#insert(from, to);
    else
      for (let shift = 0; shift < 32; shift += 8) if ((differing >>> shift) & 0xff) this.#distribute(from, to, shift);
  }

  #insert(from: number, to: number): void {
    const { words, starts } = this;
    for (let index = from + 1; index < to; index++) {
      const word = words[index];
      const start = starts[index];
      let at = index;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        starts[at] = starts[at - 1];
      }
      words[at] = word;
      starts[at] = start;
    }
  }

  /** By one byte of the words. */
  #distribute(from: number, to: number, shift: number): void {
    const { words, starts } = this;
    const [spareWords, spareStarts, places] = [this.#spareWords, this.#spareStarts, this.#places.fill(0)];
    for (let index = from; index < to; index++) places[(words[index] >>> shift) & 0xff]++;
    for (let byte = 0, place = from; byte < BYTE_VALUES; byte++) {
      const count = places[byte];
      places[byte] = place;
      place += count;
    }
    for (let index = from; index < to; index++) {
      const place = places[(words[index] >>> shift) & 0xff]++;
      spareWords[place] = words[index];
      spareStarts[place] = starts[index];
    }
    words.set(spareWords.subarray(from, to), from);
    starts.set(spareStarts.subarray(from, to), from);
  }
}

/** Sorts the entries of a buffer by key, four bytes at a time, with no comparison function. Equal keys stay in order. */
export function inKeyOrder({ view }: SpanWriter, count: number): Cursor {
  const order = new Words(count);
  const { words, starts } = order;
  const entry = new Entry();
  for (let index = 0, at = 0; index < count; index++, at = entry.read(view, at).value.end) starts[index] = at;

  /** Stretches whose keys agree so far: from, to, and the number of bytes that agree. */
  const ties = count > 1 ? [0, count, 0] : [];
  while (ties.length > 0) {
    const depth = ties.pop() as number;
    const to = ties.pop() as number;
    const from = ties.pop() as number;
    if (starts[from] + ENTRY_HEAD + depth >= keyEndOf(view, starts[from])) continue;
    let differing = 0;
    for (let index = from; index < to; index++) {
      words[index] = wordAt(view, starts[index] + ENTRY_HEAD + depth, keyEndOf(view, starts[index]));
      differing |= words[index] ^ words[from];
    }
    order.sort(from, to, differing);
    for (let start = from, end = from + 1; start < to; start = end++) {
      while (end < to && words[end] === words[start]) end++;
      if (end - start > 1) ties.push(start, end, depth + 4);
    }
  }
  let next = 0;
  return () => (next < count ? entry.read(view, starts[next++]) : undefined);
}
