import { type Batch, type Column, type Field, TextColumn, type Value, ValueColumn } from '@decant/core';

function withSeconds(value: Value): Value {
  return typeof value === 'string' ? value.replace(/^((?:.{10}T)?\d\d:\d\d)(?!:)/, '$1:00') : value;
}

function withInfinity(value: Value): Value {
  return value === Number.POSITIVE_INFINITY ? 'INF' : value === Number.NEGATIVE_INFINITY ? '-INF' : value;
}

function standardColumn(column: Column, { type }: Field): Column {
  if (type === 'time' || type === 'datetime' || type === 'timestamp')
    return new ValueColumn(column.values().map(withSeconds));
  if (type === 'float') return new ValueColumn(column.values().map(withInfinity));
  if (column instanceof TextColumn && type !== 'boolean') return new TextColumn(column.text, column, column.type);
  return new ValueColumn(column.values());
}

/** Values as Table Schema spells them by default. The CSV writer would otherwise keep the source's spelling. */
export function inStandardSpelling(batch: Batch): Batch {
  return batch.withColumns(
    batch.fields,
    batch.columns.map((column, index) => standardColumn(column, batch.fields[index])),
  );
}
