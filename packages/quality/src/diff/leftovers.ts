import { Spill } from '@decant/io';

/** Rows of one content that have no partner on the other side. */
export interface Leftover {
  readonly key: string;
  readonly cells: string;
  /** Positive for so many more in the second dataset, negative for more in the first. */
  surplus: number;
  /** Where one of them is. */
  readonly position: number;
}

const MOST_BYTES = 16 << 20;
const BYTES_PER_ENTRY = 120;
const NET = `SELECT key, cells, sum(surplus) AS surplus,
    CASE WHEN sum(surplus) > 0 THEN max(position * (surplus > 0)) ELSE max(position * (surplus < 0)) END AS position
  FROM leftover GROUP BY key, cells HAVING sum(surplus) <> 0 ORDER BY key, cells`;

/** Cancels equal rows of two datasets against each other. Those in much the same order never leave memory. */
export class Leftovers {
  readonly #waiting = new Map<string, Leftover>();
  #bytes = 0;
  #spill: Spill | undefined;

  /** Says whether the row cancelled one of the other side. */
  add(key: string, cells: string, side: 1 | -1, position: number): boolean {
    const known = this.#waiting.get(cells);
    const bytes = key.length + cells.length + BYTES_PER_ENTRY;
    const cancels = known !== undefined && known.surplus * side < 0;
    if (!known) {
      this.#waiting.set(cells, { key, cells, surplus: side, position });
      this.#bytes += bytes;
    } else if (known.surplus === -side) {
      this.#waiting.delete(cells);
      this.#bytes -= bytes;
    } else known.surplus += side;
    return cancels;
  }

  /** Call between batches. */
  async makeRoom(): Promise<void> {
    if (this.#bytes >= MOST_BYTES) await this.#moveToDisk();
  }

  /** What remains, with equal keys together. */
  async remaining(): Promise<Iterable<Leftover>> {
    if (this.#waiting.size === 0 && !this.#spill) return [];
    return (await this.#moveToDisk()).rows<Leftover>(NET);
  }

  close(): void {
    this.#spill?.close();
  }

  async #moveToDisk(): Promise<Spill> {
    this.#spill ??= await Spill.open('CREATE TABLE leftover (key TEXT, cells TEXT, surplus INTEGER, position INTEGER)');
    const insert = this.#spill.writer('INSERT INTO leftover VALUES (?, ?, ?, ?)');
    for (const { key, cells, surplus, position } of this.#waiting.values()) insert(key, cells, surplus, position);
    this.#waiting.clear();
    this.#bytes = 0;
    return this.#spill;
  }
}
