import type { Spool } from '@decant/core';
import { type Cursor, writeEntry } from './entries.ts';
import { merge } from './merge.ts';
import { inKeyOrder } from './order.ts';
import { Run } from './run.ts';
import { type Span, SpanWriter } from './span.ts';
import type { Workspace } from './workspace.ts';

/** A step may have several at once, and short runs sort no slower than long ones. */
const SORTERS_IN_MEMORY = 4;
const MERGE_BYTES = 32 << 20;

/** How many of these runs can be merged at once, given that each then has one block in memory. At least two can. */
function mergeableCount(runs: readonly Run[]): number {
  let bytes = 0;
  const tooMany = runs.findIndex((run, index) => {
    bytes += run.largestBlock;
    return index >= 2 && bytes > MERGE_BYTES;
  });
  return tooMany < 0 ? runs.length : tooMany;
}

/** A stable sort of any number of entries by key: in memory while they fit, and otherwise by merging sorted runs. */
export class Sorter {
  readonly #space: Workspace;
  readonly #memory: number;
  #held = new SpanWriter();
  #count = 0;
  #spool: Spool;
  #runs: Run[] = [];

  constructor(space: Workspace) {
    this.#space = space;
    this.#memory = space.memory / SORTERS_IN_MEMORY;
    this.#spool = space.spool();
  }

  add(key: Span, value: Span): void {
    writeEntry(this.#held, key, value);
    this.#count++;
    if (this.#held.length >= this.#memory) this.#spill();
  }

  /** Call it once, after the last `add`. */
  async sorted(): Promise<Cursor> {
    if (this.#runs.length === 0) return inKeyOrder(this.#held, this.#count);
    this.#spill();
    this.#held = new SpanWriter(0);
    while (mergeableCount(this.#runs) < this.#runs.length) await this.#lengthenRuns();
    return merge(this.#runs.map((run) => run.cursor()));
  }

  /** Gives its memory and disk back before the workspace closes. */
  free(): void {
    this.#held = new SpanWriter(0);
    this.#space.free(this.#spool);
  }

  #spill(): void {
    const run = new Run(this.#spool);
    const next = inKeyOrder(this.#held, this.#count);
    for (let entry = next(); entry; entry = next()) run.add(entry.key, entry.value);
    run.seal();
    this.#runs.push(run);
    this.#held.clear();
    this.#count = 0;
  }

  async #lengthenRuns(): Promise<void> {
    const [short, oldSpool] = [this.#runs, this.#spool];
    this.#spool = this.#space.spool();
    this.#runs = [];
    while (short.length > 0) {
      const run = new Run(this.#spool);
      const next = merge(short.splice(0, mergeableCount(short)).map((each) => each.cursor()));
      for (let entry = next(); entry; entry = next()) {
        run.add(entry.key, entry.value);
        if (this.#space.tick(entry)) await this.#space.pause();
      }
      run.seal();
      this.#runs.push(run);
    }
    this.#space.free(oldSpool);
  }
}
