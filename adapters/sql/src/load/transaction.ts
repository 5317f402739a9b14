import { RunError, type Stage, type Transaction, Turns, type WriteRequest } from '@decant/core';
import type { Database, Writer } from '../contracts.ts';
import { parentsFirst } from '../parents-first.ts';
import type { LayoutOf } from './layout.ts';
import { type Merge, Merger } from './merge.ts';
import { SqlStage } from './stage.ts';

function inOrderOfReference(merges: readonly Merge[]): Merge[] {
  const parentsOf = ({ layout }: Merge): Merge[] =>
    merges.filter((other) => other.layout.table?.references.some(({ table }) => table === layout.sql));
  return parentsFirst(merges, parentsOf);
}

/** Stages any number of tables on one connection, and publishes them together. */
export class SqlTransaction implements Transaction {
  readonly #database: Database;
  readonly #layoutOf: LayoutOf;
  readonly #stages: SqlStage[] = [];
  readonly #turns = new Turns();
  #writer: Promise<Writer> | undefined;
  #isAborted = false;

  constructor(database: Database, layoutOf: LayoutOf) {
    this.#database = database;
    this.#layoutOf = layoutOf;
  }

  stage(request: WriteRequest): Promise<Stage> {
    return this.#inTurn(async () => {
      const layout = await this.#layoutOf(request);
      if (this.#stages.some((other) => other.layout.sql === layout.sql)) {
        throw new RunError('INVALID_OPTION', 'It is named as a target twice.');
      }
      const stage = await SqlStage.open(layout, await this.#opened(), this.#inTurn);
      this.#stages.push(stage);
      return stage;
    });
  }

  prepare(): Promise<void> {
    return this.#inTurn(async () => {
      const writer = await this.#opened();
      const merges: Merge[] = [];
      for (const stage of this.#stages) {
        const merge = await stage.close();
        if (merge) merges.push(merge);
      }
      const layouts = this.#stages.map(({ layout }) => layout);
      await writer.begin(layouts);
      if (merges.length > 0) await new Merger(writer).run(inOrderOfReference(merges));
      await writer.finish?.(layouts);
    });
  }

  commit(): Promise<void> {
    return this.#inTurn(async () => (await this.#opened()).commit());
  }

  async abort(): Promise<void> {
    this.#isAborted = true;
    const writer = await this.#writer?.catch(() => undefined);
    await writer?.abort();
  }

  #opened(): Promise<Writer> {
    this.#checkNotAborted();
    this.#writer ??= this.#database.openWriter();
    return this.#writer;
  }

  #checkNotAborted(): void {
    if (this.#isAborted) throw new RunError('ABORTED', 'The load has been aborted.');
  }

  readonly #inTurn = <T>(work: () => Promise<T>): Promise<T> =>
    this.#turns.take(() => {
      this.#checkNotAborted();
      return work();
    });
}
