import { availableParallelism } from 'node:os';
import type { Batch, Field } from '@decant/core';
import { type Budget, budgetFor } from '../statistics/budget.ts';
import { FieldStatistics } from '../statistics/field-statistics.ts';
import type { FieldSummary } from '../statistics/summary.ts';
import { StatisticsThread } from './statistics-thread.ts';

/** A smaller table is done before a second thread has paid for its start. */
const CELLS_WORTH_A_THREAD = 2_000_000;
/** The thread gets more fields when it has kept up with so many batches in a row. */
const IDLE_BATCHES = 8;
const STEPS = 16;

/**
 * The statistics of every field. In a large table, a second thread takes over as many fields as it has time for. Each
 * field meets the same batches in the same order wherever it is, so the figures don't depend on the threads.
 */
export class TableStatistics {
  readonly #budget: Budget;
  readonly #fieldCount: number;
  /** The fields that are still on this thread, by their place in a batch. */
  readonly #own: Map<number, FieldStatistics>;
  /** Nested values and bytes stay: most of their cost is in making text of them, which can't move. */
  readonly #movable: number[];
  #thread: StatisticsThread | undefined;
  #idleBatches = 0;

  constructor(fields: readonly Field[]) {
    this.#budget = budgetFor(fields.length);
    this.#fieldCount = fields.length;
    this.#own = new Map(fields.map((field, index) => [index, new FieldStatistics(field, this.#budget)]));
    this.#movable = [...fields.keys()].filter((index) => !['json', 'binary'].includes(fields[index].type));
    // Text goes first, so that each thread has less code to compile.
    this.#movable.sort((a, b) => Number(fields[b].type === 'string') - Number(fields[a].type === 'string'));
  }

  /** Starts the thread, if so many rows are worth one. */
  expect(rowCount: number): void {
    if (this.#thread || rowCount * this.#movable.length < CELLS_WORTH_A_THREAD) return;
    if (availableParallelism() > 1) this.#thread = new StatisticsThread();
  }

  async probe(batch: Batch): Promise<void> {
    if (this.#thread?.isReady) {
      this.#balance(this.#thread);
      await this.#thread.probe(batch);
    }
    for (const [index, statistics] of this.#own) statistics.probeColumn(batch.columns[index], batch.positions);
  }

  async summaries(): Promise<FieldSummary[]> {
    const indexes = this.#thread?.indexes ?? [];
    const coming = indexes.length > 0 ? this.#thread?.summaries() : undefined;
    const summaries = new Array<FieldSummary>(this.#fieldCount);
    for (const [index, statistics] of this.#own) summaries[index] = statistics.result();
    for (const [place, summary] of ((await coming) ?? []).entries()) summaries[indexes[place]] = summary;
    return summaries;
  }

  close(): void {
    this.#thread?.close();
  }

  #balance(thread: StatisticsThread): void {
    this.#idleBatches = thread.backlog === 0 ? this.#idleBatches + 1 : 0;
    const isFirst = thread.indexes.length === 0;
    if (!isFirst && this.#idleBatches < IDLE_BATCHES) return;
    this.#idleBatches = 0;
    const count = Math.ceil(isFirst ? this.#movable.length / 2 : this.#fieldCount / STEPS);
    for (const index of this.#movable.splice(0, count)) {
      thread.adopt(index, this.#own.get(index) as FieldStatistics, this.#budget);
      this.#own.delete(index);
    }
  }
}
