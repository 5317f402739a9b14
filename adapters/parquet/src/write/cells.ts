import { type Column, cellTextOf, type Field, packText, TextColumn } from '@decant/core';

/** The values as plain text. */
export function packValues(column: Column, field: Field): TextColumn {
  return packText(
    column.values().map((value) => (value === null ? null : cellTextOf(value, field))),
    field.type,
  );
}

export function cellsOf(column: Column, field: Field): TextColumn {
  return column instanceof TextColumn ? column : packValues(column, field);
}
