import { NULL_BOUND, type TextColumn } from '@decant/core';

/** Few enough that a run's arrays stay in the processor's cache. */
export const RUN_LENGTH = 4096;

/**
 * Some values of one field, as parallel arrays that are used again and again. Each figure is taken in a short loop of
 * its own over a run, which is several times faster than taking each value through all of them.
 */
export class Run {
  length = 0;
  /** Where each value's text lies. */
  readonly starts = new Int32Array(RUN_LENGTH);
  readonly ends = new Int32Array(RUN_LENGTH);
  /** Its row in the column. */
  readonly rows = new Int32Array(RUN_LENGTH);
  /** The halves of its hash. */
  readonly lows = new Int32Array(RUN_LENGTH);
  readonly highs = new Int32Array(RUN_LENGTH);
  /** What keeps it apart from values of other types. */
  readonly tags = new Uint8Array(RUN_LENGTH);
  /** How many times it is to be counted. */
  readonly weights = new Float64Array(RUN_LENGTH);
  /** Its entry in the table that last counted it. Equal values have the same. */
  readonly entries = new Int32Array(RUN_LENGTH);

  /** Takes the cells that are not null, from a row on. An empty cell is a value only if it `keepsEmpty`. */
  load({ bounds, first, step, length }: TextColumn, from: number, keepsEmpty: boolean, tag: number): void {
    const { starts, ends, rows } = this;
    const last = Math.min(length, from + RUN_LENGTH);
    const startMask = keepsEmpty ? 0 : -1;
    const nullEnd = keepsEmpty ? NULL_BOUND : 0;
    let count = 0;
    for (let row = from, at = first + from * step; row < last; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      starts[count] = start;
      ends[count] = end;
      rows[count] = row;
      // Adds 1 for a value, without a branch, which scattered nulls would make the processor guess wrong.
      count += ((start & startMask) + nullEnd - end) >>> 31;
    }
    this.length = count;
    this.tags.fill(tag, 0, count);
    this.weights.fill(1, 0, count);
  }
}

/** Keeps the compiler from dropping loads whose values nobody wants. */
const sink = new Int32Array(1);

/**
 * Brings into the cache the places that a run's hashes pick in a table whose length is a power of two. In a loop of
 * nothing but loads, the processor waits for many at once.
 */
export function prefetch(table: Int32Array | Uint8Array, { length, lows }: Run): void {
  const mask = table.length - 1;
  let seen = 0;
  for (let at = 0; at < length; at++) seen |= table[lows[at] & mask];
  sink[0] = seen;
}
