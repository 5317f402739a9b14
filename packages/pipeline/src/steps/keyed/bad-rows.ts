import { type Batch, type Field, nullColumn } from '@decant/core';

/** What a step passes on at once from a batch whose good rows it holds back. */
export function badRowsOf(batch: Batch, fields: readonly Field[]): Batch {
  const columns = fields.map(() => nullColumn(0));
  return batch.withColumns([], []).take([]).withColumns(fields, columns);
}
