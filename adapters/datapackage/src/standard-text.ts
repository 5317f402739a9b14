import { type Batch, type Column, type Field, TextColumn, type Value, ValueColumn } from '@decant/core';

const SPACE = 0x20;
const LOWER_Y = 0x79;
const LOWER_CASE = 0x20;
const DATE_BYTES = 'YYYY-MM-DD'.length;

function withInfinity(value: Value): Value {
  return value === Number.POSITIVE_INFINITY ? 'INF' : value === Number.NEGATIVE_INFINITY ? '-INF' : value;
}

function someCell(
  { text, bounds, first, step, length }: TextColumn,
  test: (bytes: Buffer, start: number, end: number) => boolean,
): boolean {
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] < bounds[at + 1] && test(text.bytes, bounds[at], bounds[at + 1])) return true;
  }
  return false;
}

/** Plain text may have `Infinity`, `tRUE`, or a space before the time of day, and the standard has none of them. */
function isStandard(column: TextColumn): boolean {
  switch (column.type) {
    case 'decimal':
    case 'float':
      return !someCell(column, (bytes, _, end) => bytes[end - 1] === LOWER_Y);
    case 'boolean':
      return !someCell(
        column,
        (bytes, at, end) => !(bytes[at] & bytes[at + 1] & bytes[at + 2] & bytes[at + 3] & bytes[end - 1] & LOWER_CASE),
      );
    case 'datetime':
    case 'timestamp':
      return !someCell(column, (bytes, start) => bytes[start + DATE_BYTES] === SPACE);
    default:
      return true;
  }
}

function standardColumn(column: Column, { type }: Field): Column {
  if (column instanceof TextColumn && isStandard(column)) return new TextColumn(column.text, column, column.type);
  return new ValueColumn(type === 'float' || type === 'decimal' ? column.values().map(withInfinity) : column.values());
}

/** Values as Table Schema spells them by default. The CSV writer would otherwise keep the source's spelling. */
export function inStandardSpelling(batch: Batch): Batch {
  return batch.withColumns(
    batch.fields,
    batch.columns.map((column, index) => standardColumn(column, batch.fields[index])),
  );
}
