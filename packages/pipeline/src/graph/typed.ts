import type { Batch } from '@decant/core';
import { BatchQueue } from './batch-queue.ts';
import { toBatch } from './gather.ts';
import type { StepScope } from './scope.ts';
import { Settlement } from './settle.ts';
import type { Edge, Table } from './table.ts';

/** A table with fields. If the edge has none, all its rows are spooled first, because the last may change a type. */
export async function typed(edge: Edge, scope: StepScope, optional?: ReadonlySet<string>): Promise<Table> {
  if (edge.fields) return edge;
  const queue = new BatchQueue();
  scope.defer(() => queue.close());
  const settlement = new Settlement();
  for await (const chunk of edge.batches) {
    const batch = toBatch(chunk);
    settlement.observe(batch);
    if (batch.length > 0) queue.add(batch);
  }
  const { fields, apply } = settlement.conclude(optional);
  async function* batches(): AsyncGenerator<Batch> {
    for (const batch of queue.drain()) yield scope.faults.sift(apply(batch));
  }
  return { fields, batches: batches(), metadata: edge.metadata };
}
