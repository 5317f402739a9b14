// Columns and fields. What a column's type and name can't say is noted at the end of its description.
import {
  type ColumnNote,
  columnNoteIn,
  columnNoteText,
  type Field,
  type FieldType,
  given,
  parseNumeral,
  RunError,
  withoutColumnNote,
} from '@decant/core';
import type { TableField } from '@google-cloud/bigquery';

export type Column = TableField;

const LONGEST_DESCRIPTION = 1024;

const ALIASES: Readonly<Record<string, string>> = {
  INTEGER: 'INT64',
  FLOAT: 'FLOAT64',
  BOOLEAN: 'BOOL',
  RECORD: 'STRUCT',
};

/** Any other, such as GEOGRAPHY or INTERVAL, is read as its text. */
const FIELD_TYPE_OF: Readonly<Record<string, FieldType>> = {
  INT64: 'integer',
  NUMERIC: 'decimal',
  BIGNUMERIC: 'decimal',
  FLOAT64: 'float',
  BOOL: 'boolean',
  DATE: 'date',
  TIME: 'time',
  DATETIME: 'datetime',
  TIMESTAMP: 'timestamp',
  JSON: 'json',
  STRUCT: 'json',
  BYTES: 'binary',
};

/** By its name in GoogleSQL. */
export function typeOf({ type = 'STRING' }: Column): string {
  return ALIASES[type] ?? type;
}

/** The type of the column's own values, whatever its note says. */
export function storedTypeOf(column: Column): FieldType {
  return column.mode === 'REPEATED' ? 'json' : (FIELD_TYPE_OF[typeOf(column)] ?? 'string');
}

/** The digits before the point, and after it, that each exact type holds; the narrower first. */
export const EXACT_DIGITS: Readonly<Record<string, Digits>> = { NUMERIC: [29, 9], BIGNUMERIC: [38, 38] };

type Digits = readonly [whole: number, fraction: number];

export function hasAtMost(text: string, [whole, fraction]: Digits): boolean {
  const numeral = parseNumeral(text);
  return numeral !== undefined && numeral.point <= whole && numeral.digits.length - numeral.point <= fraction;
}

export function fieldOf(column: Column): Field {
  const { name = '', description = '', mode } = column;
  const { renamed, type = storedTypeOf(column), label, unit, analyticalType } = columnNoteIn(description);
  const limit = (digits: string | undefined): number | undefined =>
    digits === undefined || (type !== 'decimal' && type !== 'string') ? undefined : Number(digits);
  return given({
    name: renamed?.[1] === name ? renamed[0] : name,
    type,
    nullable: mode === 'REQUIRED' ? false : undefined,
    precision: limit(column.precision),
    scale: limit(column.scale),
    maxLength: limit(column.maxLength),
    description: withoutColumnNote(description) || undefined,
    label,
    unit,
    analyticalType,
    nativeType: mode === 'REPEATED' ? `ARRAY<${typeOf(column)}>` : typeOf(column),
  });
}

/** The column with the description from which `fieldOf` gives the field back. People's words give way to the note. */
export function described(column: Column, field: Field): Column {
  const { name, type, label, unit, analyticalType, description = '' } = field;
  const needed: ColumnNote = {
    renamed: name === column.name ? undefined : [name, column.name ?? ''],
    type: type === storedTypeOf(column) ? undefined : type,
  };
  const note = [{ ...needed, label, unit, analyticalType }, needed]
    .map((traits) => columnNoteText(traits, description))
    .find((text) => text.length < LONGEST_DESCRIPTION);
  if (note === undefined)
    throw new RunError('UNSUPPORTED', 'The name is too long for BigQuery.', { field: name, hint: 'Use --rename.' });
  const words = description.slice(0, LONGEST_DESCRIPTION - (note ? note.length + 1 : 0)).toWellFormed();
  return { ...column, description: [words, note].filter(Boolean).join(' ') || undefined };
}
