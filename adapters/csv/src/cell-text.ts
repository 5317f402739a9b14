import { type Column, cellTextOf, type Field, isNumeric, packed, packText, TextColumn } from '@decant/core';

/** Gives a column as the text to write. In a `string` column an empty slice is `""`; in any other it is null. */
export type CellSpeller = (column: Column) => TextColumn;

const FORMULA_START = /^[=+\-@＝＋－＠\t\r\n]/;

/** Plain text for each value, optionally changed on the way. */
export function plainSpeller(field: Field, change?: (plain: string) => string): CellSpeller {
  return (given) => {
    const column = change || field.type === 'json' ? given : packed(given);
    if (column instanceof TextColumn && !change && !field.scalars) return column;
    // Through its text, a number keeps its trailing zeros.
    const hasDigits = column instanceof TextColumn && isNumeric(column.type);
    const values = hasDigits
      ? column
          .as('string')
          .values()
          .map((text) => text || null)
      : column.values();
    const texts = values.map((value) => (value === null ? null : cellTextOf(value, field)));
    return packText(change ? texts.map((text) => text && change(text)) : texts, 'string');
  };
}

/** Cells that came from CSV, and that no step has touched, keep their spelling. */
export function originalSpeller(field: Field): CellSpeller {
  const spellPlainly = plainSpeller(field);
  return (column) => {
    const { original } = column;
    if (!(original instanceof TextColumn) || original.type !== 'untyped') return spellPlainly(column);
    if (field.type === 'string') return field.missingValues?.length ? spellPlainly(column) : original.as('string');
    return original;
  };
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
export function defusingSpeller(field: Field): CellSpeller {
  const isText = field.type === 'string' || field.type === 'json' || field.type === 'binary';
  return plainSpeller(field, isText ? (text) => (FORMULA_START.test(text) ? `'${text}` : text) : undefined);
}
