import type { Batch } from '../batch/batch.ts';
import { type Column, ValueColumn } from '../batch/column.ts';
import { TextColumn } from '../batch/text-column.ts';
import { withoutExponent } from '../values/decimal.ts';
import { textOf } from '../values/text.ts';

function digitsOf(column: Column): Column {
  const cells = column instanceof TextColumn ? column.as('string').values() : column.values();
  return new ValueColumn(cells.map((cell) => (cell === null || cell === '' ? null : withoutExponent(textOf(cell)))));
}

/** Gives every decimal as its digits, with the trailing zeros that the source had. */
export function withDecimalsAsDigits(batch: Batch): Batch {
  const columns = batch.columns.map((column, index) =>
    batch.fields[index].type === 'decimal' ? digitsOf(column) : column,
  );
  return batch.withColumns(batch.fields, columns);
}
