import { type Origin, placeOf } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import type { Place } from '../errors.ts';
import { Spool } from '../streams/spool.ts';

/** The numbers that precede a batch's positions: which origin it has, and how many rows. */
const HEAD = 2;

export function isConsecutive(positions: ArrayLike<number>): boolean {
  for (let row = 1; row < positions.length; row++) if (positions[row] !== positions[0] + row) return false;
  return true;
}

/** Remembers where each written row came from, in flat memory, for a store that finds a fault only later. */
export class RowLedger {
  readonly #spool = new Spool();
  readonly #origins: Origin[] = [];

  add({ origin, positions }: Batch): void {
    const last = this.#origins.at(-1);
    if (last?.dataset !== origin.dataset || last?.unit !== origin.unit) this.#origins.push(origin);
    const listed = isConsecutive(positions) ? [positions[0]] : positions;
    const entry = new Float64Array(HEAD + listed.length);
    entry.set([this.#origins.length - 1, positions.length]);
    entry.set(listed, HEAD);
    this.#spool.add(new Uint8Array(entry.buffer));
  }

  /** `row` counts from 0, in the order of writing. */
  placeOf(row: number): Place {
    const next = this.#spool.reader();
    for (let bytes = next(), left = row; bytes; bytes = next()) {
      // Copied, because a chunk need not start on a multiple of eight.
      const entry = new Float64Array(new Uint8Array(bytes).buffer);
      const [origin, length] = entry;
      if (left < length) return placeOf(this.#origins[origin], entry[HEAD + left] ?? entry[HEAD] + left);
      left -= length;
    }
    return {};
  }

  close(): void {
    this.#spool.close();
  }
}
