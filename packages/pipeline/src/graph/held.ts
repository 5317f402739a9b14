import { Batch, decodeBatch, encodeBatch, Spool } from '@decant/core';
import type { StepScope } from './scope.ts';
import type { Table } from './table.ts';

/** A spool that lasts as long as the run. */
export function spoolOf(scope: StepScope): Spool {
  const spool = new Spool();
  scope.defer(() => spool.close());
  return spool;
}

/** The same rows, once the last has come. Unlike other tables, this one can be read any number of times. */
export async function held(table: Table, scope: StepScope): Promise<Table> {
  const spool = spoolOf(scope);
  for await (const batch of table.batches) spool.add(encodeBatch(batch));
  async function* batches(): AsyncGenerator<Batch> {
    const next = spool.reader();
    for (let bytes = next(); bytes; bytes = next()) yield new Batch(table.fields, decodeBatch(bytes));
  }
  return { ...table, batches: { [Symbol.asyncIterator]: batches } };
}
