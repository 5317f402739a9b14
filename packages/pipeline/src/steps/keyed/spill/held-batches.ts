import { Batch, decodeBatch, encodeBatch, type Field, type Spool } from '@decant/core';
import type { Workspace } from './workspace.ts';

/** Batches that wait, in their order, while their keys are sorted. Their rows are numbered from 0. */
export class HeldBatches {
  readonly #space: Workspace;
  readonly #fields: readonly Field[];
  readonly #spool: Spool;
  #rowCount = 0;

  constructor(space: Workspace, fields: readonly Field[]) {
    this.#space = space;
    this.#fields = fields;
    this.#spool = space.spool();
  }

  /** Gives the number of the batch's first row. Its bad rows are not kept. */
  add(batch: Batch): number {
    if (batch.length > 0) this.#spool.add(encodeBatch(batch.withBadRows([])));
    this.#rowCount += batch.length;
    return this.#rowCount - batch.length;
  }

  async *replay(): AsyncGenerator<[batch: Batch, firstRow: number]> {
    const next = this.#spool.reader();
    for (let bytes = next(), firstRow = 0; bytes; bytes = next()) {
      const batch = new Batch(this.#fields, decodeBatch(bytes));
      yield [batch, firstRow];
      firstRow += batch.length;
      await this.#space.pause();
    }
  }
}
