import { type Column, type Field, nullColumn } from '@decant/core';
import { type Span, SpanWriter } from '../spill/span.ts';
import { Workspace } from '../spill/workspace.ts';
import type { Collector, Measure } from './collector.ts';

/** The few numbers that a collector keeps for a group. */
const BYTES_PER_RESULT = 32;
const NO_COLUMN = nullColumn(0);

/** Groups that are in memory together, numbered from 0. */
export class Groups {
  count = 0;
  readonly #space: Workspace;
  readonly #collectors: Collector[];
  readonly #sources: number[];
  readonly #row = new SpanWriter();

  /** `fields` are those of the columns that will be added. */
  constructor(measures: readonly Measure[], fields: readonly Field[], { memory, signal }: Workspace) {
    this.#space = new Workspace(memory, signal);
    this.#collectors = measures.map((measure) => measure.collector(this.#space));
    this.#sources = measures.map(({ from }) => (from ? fields.indexOf(from) : -1));
  }

  get bytes(): number {
    return this.#collectors.reduce((sum, { bytes = 0 }) => sum + bytes + this.count * BYTES_PER_RESULT, 0);
  }

  add(columns: readonly Column[], groups: ArrayLike<number>): void {
    for (const [index, collector] of this.#collectors.entries()) {
      collector.add(columns[this.#sources[index]] ?? NO_COLUMN, groups, this.count);
    }
  }

  async settle(): Promise<void> {
    for (const collector of this.#collectors) await collector.settle?.();
  }

  /** After `settle`, call it for each group in order. */
  rowOf(group: number): Span {
    const row = this.#row.clear();
    for (const collector of this.#collectors) collector.write(row, group);
    return row.span();
  }

  close(): void {
    this.#space.close();
  }
}
