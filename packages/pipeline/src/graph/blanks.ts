// A column with no values is inferred to be text, though it may have been meant for any type. Only its rows can tell.
import { type Batch, type Column, type Field, given, packText } from '@decant/core';
import { BatchQueue } from './batch-queue.ts';
import type { StepScope } from './scope.ts';
import type { Table } from './table.ts';

export function mayBeBlank({ type, inferred }: Field): boolean {
  return type === 'string' && inferred === true;
}

export function holdsValue(column: Column): boolean {
  for (let row = 0; row < column.length; row++) if (column.get(row) !== null) return true;
  return false;
}

/** Those of these fields that may be blank, each with the type of the first that is not text. */
export function blanksTypedLike(fields: readonly Field[]): Field[] {
  const model = fields.find(({ type }) => type !== 'string');
  if (!model) return [];
  const { type, precision, scale, unit } = model;
  return fields.filter(mayBeBlank).map((field) => ({ ...field, ...given({ type, precision, scale, unit }) }));
}

/** The table with these fields in place of its own, where those hold no value. It reads ahead as far as it must to know. */
export async function withBlanksAs(table: Table, wanted: readonly Field[], scope: StepScope): Promise<Table> {
  if (wanted.length === 0) return table;
  const blanks = new Map(wanted.map((field) => [field.name, field]));
  const rest = table.batches[Symbol.asyncIterator]();
  const queue = new BatchQueue();
  scope.defer(() => queue.close());
  while (blanks.size > 0) {
    const next = await rest.next();
    if (next.done) break;
    for (const name of blanks.keys()) if (holdsValue(next.value.column(name))) blanks.delete(name);
    queue.add(next.value);
  }

  const fields = table.fields.map((field) => blanks.get(field.name) ?? field);
  async function* batches(): AsyncGenerator<Batch> {
    for (const batch of queue.drain()) {
      const nulls = new Array<null>(batch.length).fill(null);
      const columns = fields.map(({ name, type }, at) =>
        blanks.has(name) ? packText(nulls, type) : batch.columns[at],
      );
      yield batch.withColumns(fields, columns);
    }
    if (blanks.size === 0) yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { ...table, fields, batches: batches() };
}
