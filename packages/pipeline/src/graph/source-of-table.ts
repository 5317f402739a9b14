import { type BadCell, type Batch, batchFitterFor, type Field, SourceStream, singleTableEndpoint } from '@decant/core';
import { toBatch } from './gather.ts';
import type { StepScope } from './scope.ts';
import type { Edge, Table } from './table.ts';

/** A table as the source of a delivery. `name` is for a target that takes its source's. */
export function sourceOfTable(
  open: () => Promise<Table>,
  label: string,
  name?: () => Promise<string | undefined>,
): SourceStream {
  return new SourceStream(
    singleTableEndpoint(label, {
      datasetNames: async () => [(await name?.()) ?? []].flat(),
      async read() {
        const { fields, batches, metadata } = await open();
        // Markers were made null when the rows were first read. Any that are left are text.
        const plain = fields.map(({ missingValues, ...field }) =>
          field.type === 'string' || !missingValues ? field : { ...field, missingValues },
        );
        return { fields: plain, facts: { metadata }, batches: () => batches };
      },
    }),
  );
}

/** With the fields given, rows need not wait for their types to be settled. */
export function heldTo(fields: readonly Field[], edge: Edge, scope: StepScope): Table {
  async function* batches(): AsyncGenerator<Batch> {
    for await (const chunk of edge.batches) {
      if (chunk.length === 0) continue;
      const batch = toBatch(chunk);
      const badCells: BadCell[] = [];
      const fitted = batchFitterFor(batch.fields, fields)(batch, badCells);
      yield scope.faults.sift(fitted.reject(badCells, batch));
    }
  }
  return { fields, batches: batches(), metadata: edge.metadata };
}
