import { type Batch, type Column, type Field, joinColumns, TextColumn, type Value, ValueColumn } from '@decant/core';

const UPPER_T = 0x54;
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

/** Plain text may have `Infinity` or `tRUE`, and the standard has neither. */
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
    default:
      return true;
  }
}

/** Plain text may have a space before the time of day. */
function withT(column: TextColumn): Column {
  const own = joinColumns([column]) as TextColumn;
  const { text, bounds, first, step, length } = own;
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] < bounds[at + 1]) text.bytes[bounds[at] + DATE_BYTES] = UPPER_T;
  }
  return own;
}

function standardColumn(column: Column, { type }: Field): Column {
  if (column instanceof TextColumn && isStandard(column)) {
    const cells = new TextColumn(column.text, column, column.type);
    return type === 'datetime' || type === 'timestamp' ? withT(cells) : cells;
  }
  return new ValueColumn(type === 'float' || type === 'decimal' ? column.values().map(withInfinity) : column.values());
}

/** Values as Table Schema spells them by default. The CSV writer would otherwise keep the source's spelling. */
export function inStandardSpelling(batch: Batch): Batch {
  return batch.withColumns(
    batch.fields,
    batch.columns.map((column, index) => standardColumn(column, batch.fields[index])),
  );
}
