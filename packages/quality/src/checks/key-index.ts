import { openSpill, type Spill } from '@decant/io';

/** Roughly what the keys may take in memory before they move to disk. */
const MOST_BYTES = 16 << 20;
const BYTES_PER_ENTRY = 64;

interface OnDisk {
  readonly spill: Spill;
  insert(key: string, position: number): boolean;
  find(key: string): number | undefined;
}

async function openOnDisk(): Promise<OnDisk> {
  const spill = await openSpill('CREATE TABLE seen (key TEXT PRIMARY KEY, position REAL) WITHOUT ROWID');
  const insert = spill.prepare<[string, number]>('INSERT OR IGNORE INTO seen VALUES (?, ?)');
  const find = spill.prepare<[string], number>('SELECT position FROM seen WHERE key = ?').pluck();
  return { spill, insert: (key, position) => insert.run(key, position).changes > 0, find: (key) => find.get(key) };
}

/** Where each key was first seen, exactly, for any number of keys. */
export class KeyIndex {
  readonly #inMemory = new Map<string, number>();
  #bytes = 0;
  #onDisk: OnDisk | undefined;

  /** Adds a key if it is new. Otherwise gives the position at which it was first seen. */
  claim(key: string, position: number): number | undefined {
    if (this.#onDisk) return this.#onDisk.insert(key, position) ? undefined : this.#onDisk.find(key);
    const first = this.#inMemory.get(key);
    if (first !== undefined) return first;
    this.#inMemory.set(key, position);
    this.#bytes += key.length + BYTES_PER_ENTRY;
    return undefined;
  }

  has(key: string): boolean {
    return this.#onDisk ? this.#onDisk.find(key) !== undefined : this.#inMemory.has(key);
  }

  keys(): Iterable<string> {
    return this.#onDisk?.spill.prepare<[], string>('SELECT key FROM seen').pluck().iterate() ?? this.#inMemory.keys();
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
