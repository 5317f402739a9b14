import { hash, hashBytes } from '@decant/quality';
import { Entry, NO_BYTES, writeEntry } from './entries.ts';
import { compareKeys, type Span, SpanWriter } from './span.ts';
import { withRoom } from './with-room.ts';

export const ABSENT = -1;

/** A key's share of the slots and of the list of offsets. */
const BYTES_PER_KEY = 32;

/** Numbers keys from 0 in the order they are first added, in memory. Each may have a value. */
export class KeyTable {
  size = 0;
  readonly #entries = new SpanWriter();
  #offsets = new Int32Array();
  readonly #entry = new Entry();
  /** Drawn afresh, so that no input is slow every time. No result depends on it. */
  readonly #seed = (Math.random() * 2 ** 31) | 0;
  /** Pairs of a key's number and its hash. */
  #slots = new Int32Array(64).fill(ABSENT);

  get bytes(): number {
    return this.#entries.length + this.size * BYTES_PER_KEY;
  }

  entry(id: number): Entry {
    return this.#entry.read(this.#entries.view, this.#offsets[id]);
  }

  find(key: Span): number {
    return this.#slots[this.#slotOf(key)];
  }

  /** The key's number. The value is kept only if the key is new. */
  add(key: Span, value = NO_BYTES): number {
    const slot = this.#slotOf(key);
    if (this.#slots[slot] !== ABSENT) return this.#slots[slot];
    this.#slots[slot] = this.size;
    this.#slots[slot + 1] = hash[0];
    this.#offsets = withRoom(this.#offsets, this.size + 1);
    this.#offsets[this.size++] = writeEntry(this.#entries, key, value);
    if (this.size * 4 > this.#slots.length) this.#grow();
    return this.size - 1;
  }

  #slotOf(key: Span): number {
    hashBytes(key.view, key.start, key.end, this.#seed);
    const slots = this.#slots;
    const mask = slots.length - 1;
    for (let slot = (hash[0] << 1) & mask; ; slot = (slot + 2) & mask) {
      const id = slots[slot];
      if (id === ABSENT || (slots[slot + 1] === hash[0] && compareKeys(this.entry(id).key, key) === 0)) return slot;
    }
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * 2).fill(ABSENT);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === ABSENT) continue;
      let slot = (old[from + 1] << 1) & mask;
      while (slots[slot] !== ABSENT) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}
