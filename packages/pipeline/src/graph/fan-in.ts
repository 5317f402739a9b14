import { type Batch, type Field, namesOf } from '@decant/core';
import { BatchQueue } from './batch-queue.ts';
import { mayBeBlank } from './blanks.ts';
import { toBatch } from './gather.ts';
import { unkeyed } from './open-field.ts';
import type { StepScope } from './scope.ts';
import { Settlement } from './settle.ts';
import type { Chunk, Edge, Table } from './table.ts';

/** One of a step's several inputs. */
class Inflow {
  readonly queue = new BatchQueue();
  readonly chunks: AsyncIterator<Chunk>;
  isBegun: boolean;
  isDone = false;
  #fetching: Promise<void> | undefined;
  #isRunningOn = false;

  constructor(edge: Edge, isBegun: boolean) {
    this.chunks = edge.batches[Symbol.asyncIterator]();
    this.isBegun = isBegun;
  }

  /** After a failure it stays rejected, for whoever reads this input. */
  fetch(): Promise<void> {
    this.#fetching ??= this.chunks.next().then((next) => {
      if (next.done) this.isDone = true;
      else if (!this.isDone) this.queue.add(toBatch(next.value));
      this.#fetching = undefined;
    });
    return this.#fetching;
  }

  async runOn(isWanted: () => boolean): Promise<void> {
    if (this.#isRunningOn) return;
    this.#isRunningOn = true;
    while (this.isBegun && !this.isDone && isWanted()) await this.fetch();
    this.#isRunningOn = false;
  }
}

/**
 * Lets inputs be read in any order. While one is awaited, the others that have begun run on into spools: they may
 * share a source with it, which they would otherwise hold up for ever.
 */
export function inAnyOrder(edges: readonly Edge[], scope: StepScope, beginAll = false): AsyncIterable<Batch>[] {
  const inflows = edges.map((edge) => new Inflow(edge, beginAll));
  scope.defer(() => {
    for (const { queue } of inflows) queue.close();
  });
  let waiting = 0;
  return inflows.map(async function* read(inflow): AsyncGenerator<Batch> {
    inflow.isBegun = true;
    try {
      while (inflow.queue.size > 0 || !inflow.isDone) {
        yield* inflow.queue.drain();
        if (inflow.isDone) return;
        waiting++;
        for (const other of inflows) if (other !== inflow) other.runOn(() => waiting > 0).catch(scope.fail);
        await inflow.fetch();
        waiting--;
      }
    } finally {
      inflow.isDone = true;
      inflow.queue.close();
      await inflow.chunks.return?.();
    }
  });
}

/** The rows of one input after those of another, with their fields united by name. */
export function oneAfterAnother(edges: readonly Edge[], scope: StepScope, beginAll = true): Edge {
  if (edges.length === 1) return edges[0];
  const parts = inAnyOrder(edges, scope, beginAll);
  async function* batches(convert: (batch: Batch) => Batch): AsyncGenerator<Batch> {
    for (const part of parts) for await (const batch of part) yield convert(batch);
  }
  const metadata = edges[0]?.metadata;
  const tables = edges.filter((edge): edge is Table => edge.fields !== undefined);
  // A key that is unique in each table need not be so in all of them.
  const known = tables.map(({ fields }) => fields.map(unkeyed));
  if (tables.length < edges.length || dependsOnValues(known.flat())) {
    const loose = batches((batch) => batch.withColumns(batch.fields.map(unkeyed), batch.columns));
    return { batches: loose, metadata, someFields: known.flat() };
  }
  const settlement = new Settlement();
  for (const fields of known) settlement.expect(fields);
  const { fields, apply } = settlement.conclude();
  return { fields, metadata, batches: batches((batch) => scope.faults.sift(apply(batch))) };
}

/** A blank column takes the type that another table has for it, and only its rows can show that it is blank. */
function dependsOnValues(fields: readonly Field[]): boolean {
  const blank = new Set(namesOf(fields.filter(mayBeBlank)));
  return fields.some(({ name, type }) => type !== 'string' && blank.has(name));
}
