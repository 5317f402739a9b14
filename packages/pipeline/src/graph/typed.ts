import { setImmediate } from 'node:timers/promises';
import type { Batch } from '@decant/core';
import { BatchQueue } from './batch-queue.ts';
import { reopened, toBatch } from './gather.ts';
import type { StepScope } from './scope.ts';
import { Settlement } from './settle.ts';
import type { Chunk, Edge, Table } from './table.ts';

async function spooled(
  chunks: AsyncIterable<Chunk>,
  scope: StepScope,
): Promise<{ queue: BatchQueue; settlement: Settlement }> {
  const queue = new BatchQueue();
  scope.defer(() => queue.close());
  const settlement = new Settlement();
  for await (const chunk of chunks) {
    const batch = toBatch(chunk);
    settlement.observe(batch);
    if (batch.length > 0) queue.add(batch);
  }
  return { queue, settlement };
}

async function* reopening(queue: BatchQueue, names: ReadonlySet<string>, scope: StepScope): AsyncGenerator<Batch> {
  for (const batch of queue.drain()) {
    yield reopened(batch, names);
    await setImmediate(undefined, { signal: scope.signal });
  }
}

/** A table with fields. If the edge has none, all its rows are spooled first, because the last may change a type. */
export async function typed(edge: Edge, scope: StepScope, optional?: ReadonlySet<string>): Promise<Table> {
  if (edge.fields) return edge;
  const first = await spooled(edge.batches, scope);
  // A column that was changed in some batches counts as changed in all, so that it doesn't matter where they end.
  const names = first.settlement.partlyChanged();
  const { queue, settlement } = names.size > 0 ? await spooled(reopening(first.queue, names, scope), scope) : first;
  settlement.include(edge.someFields ?? []);
  const { fields, apply } = settlement.conclude(optional);
  async function* batches(): AsyncGenerator<Batch> {
    for (const batch of queue.drain()) yield scope.faults.sift(apply(batch));
  }
  return { fields, batches: batches(), metadata: edge.metadata };
}
