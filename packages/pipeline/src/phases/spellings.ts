import { type Batch, type Field, isNumeric, isTemporal, Pins, packText, Survey } from '@decant/core';
import { BatchQueue } from '../graph/batch-queue.ts';
import type { StepScope } from '../graph/scope.ts';
import type { Table } from '../graph/table.ts';

/**
 * A few bad cells leave a column as text, and with it the question of how the good ones are spelt: day or month first,
 * point or comma, which markers. This reads the table once to settle that for the `wanted` fields, as `--type` would.
 */
export async function settleSpellings(
  table: Table,
  wanted: readonly Field[],
  scope: StepScope,
): Promise<[Table, readonly Field[]]> {
  const isSpelt = ({ type }: Field): boolean => isNumeric(type) || isTemporal(type) || type === 'boolean';
  const open = wanted.filter(
    (field) => isSpelt(field) && table.fields.some(({ name, type }) => name === field.name && type === 'string'),
  );
  if (open.length === 0) return [table, wanted];
  const survey = new Survey({ pins: new Pins([], open), declared: open.map(({ name }) => ({ name })) });
  const queue = new BatchQueue();
  scope.defer(() => queue.close());
  const names = open.map(({ name }) => name);
  for await (const batch of table.batches) {
    const columns = names.map((name) => packText(batch.column(name).values() as (string | null)[], 'untyped'));
    survey.observe({ ...batch, names, columns });
    queue.add(batch);
  }
  const settled = new Map(survey.conclude().fields.map((field) => [field.name, field]));
  async function* batches(): AsyncGenerator<Batch> {
    yield* queue.drain();
  }
  return [{ ...table, batches: batches() }, wanted.map((field) => ({ ...settled.get(field.name), ...field }))];
}
