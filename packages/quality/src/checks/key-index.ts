import { Spill } from '@decant/io';
import { RisingKeys } from './rising-keys.ts';

/** A key of one short whole number is that number. Any other is its texts, as a JSON array. */
export type Key = number | string;

/** Roughly what the keys may take in memory before they move to disk. */
const MOST_BYTES = 16 << 20;
const BYTES_PER_ENTRY = 64;

interface OnDisk {
  readonly spill: Spill;
  insert(key: Key, position: number): boolean;
  find(key: Key): number | undefined;
}

async function openOnDisk(): Promise<OnDisk> {
  // A BLOB column keeps numbers and text as they are given.
  const spill = await Spill.open('CREATE TABLE seen (key BLOB PRIMARY KEY, position REAL) WITHOUT ROWID');
  const insert = spill.writer<[Key, number]>('INSERT OR IGNORE INTO seen VALUES (?, ?)');
  const find = spill.finder<Key, number>('SELECT position FROM seen WHERE key = ?');
  return { spill, insert, find };
}

/** Where each key was first seen, exactly, for any number of keys. */
export class KeyIndex {
  readonly #rising = new RisingKeys();
  readonly #inMemory = new Map<Key, number>();
  #bytes = 0;
  #onDisk: OnDisk | undefined;

  /** Adds a key if it is new. Otherwise gives the position at which it was first seen. */
  claim(key: Key, position: number): number | undefined {
    if (typeof key === 'number') {
      if (this.#rising.append(key, position)) return undefined;
      const risen = this.#rising.positionOf(key);
      if (risen !== undefined) return risen;
    }
    if (this.#onDisk) return this.#onDisk.insert(key, position) ? undefined : this.#onDisk.find(key);
    const first = this.#inMemory.get(key);
    if (first !== undefined) return first;
    this.#inMemory.set(key, position);
    this.#bytes += (typeof key === 'string' ? key.length : 0) + BYTES_PER_ENTRY;
    return undefined;
  }

  has(key: Key): boolean {
    if (typeof key === 'number' && this.#rising.positionOf(key) !== undefined) return true;
    return this.#onDisk ? this.#onDisk.find(key) !== undefined : this.#inMemory.has(key);
  }

  *keys(): Generator<Key> {
    yield* this.#rising.keys();
    yield* this.#inMemory.keys();
    for (const { key } of this.#onDisk?.spill.rows<{ key: Key }>('SELECT key FROM seen') ?? []) yield key;
  }

  /** Call between batches. */
  async makeRoom(): Promise<void> {
    if (this.#onDisk || this.#bytes < MOST_BYTES) return;
    this.#onDisk = await openOnDisk();
    for (const [key, position] of this.#inMemory) this.#onDisk.insert(key, position);
    this.#inMemory.clear();
  }

  close(): void {
    this.#onDisk?.spill.close();
  }
}
