import {
  cellTextOf,
  DOUBLE_DIGITS,
  type Field,
  type FieldType,
  isTemporal,
  serialOfIso,
  type Value,
} from '@decant/core';
import { type Cell, EMPTY_TEXT } from '../spreadsheet.ts';

export type Typed = string | number | boolean;
type NumberFormat = NonNullable<NonNullable<Cell['userEnteredFormat']>['numberFormat']>;

const FORMATS: Partial<Record<FieldType, NumberFormat>> = {
  integer: { type: 'NUMBER', pattern: '0' },
  date: { type: 'DATE', pattern: 'yyyy-mm-dd' },
  time: { type: 'TIME', pattern: 'hh:mm:ss' },
  datetime: { type: 'DATE_TIME', pattern: 'yyyy-mm-dd hh:mm:ss' },
  timestamp: { type: 'DATE_TIME', pattern: 'yyyy-mm-dd hh:mm:ss" UTC"' },
};

/** A value as a cell's own type holds it; nothing if that would change it. */
export function typedOf(value: NonNullable<Value>, field: Field): Typed | undefined {
  const { type } = field;
  if (type === 'binary' || (type === 'json' && !field.scalars)) return cellTextOf(value, field);
  if (typeof value === 'number') {
    const limit = type === 'integer' ? 10 ** DOUBLE_DIGITS : Number.POSITIVE_INFINITY;
    return Math.abs(value) < limit && !Object.is(value, -0) ? value : undefined;
  }
  if (typeof value !== 'string') return typeof value === 'boolean' ? value : undefined;
  if (!isTemporal(type)) return value;
  return type === 'time' && value >= '24' ? undefined : serialOfIso(value, 1899);
}

/** A `stringValue` is never parsed, so text can't become a formula, a number or a date. */
export function cellOf(value: Typed | null): Cell {
  if (value === null) return {};
  if (value === '') return { userEnteredValue: { formulaValue: EMPTY_TEXT } };
  if (typeof value === 'string') return { userEnteredValue: { stringValue: value } };
  return { userEnteredValue: typeof value === 'number' ? { numberValue: value } : { boolValue: value } };
}

/** Numbers that were written as text are formatted so, and stay text when somebody edits them. */
export function numberFormatOf({ type }: Field, isText: boolean): NumberFormat | undefined {
  return isText ? { type: 'TEXT' } : FORMATS[type];
}
