// Columns and fields. What a column's type and name can't say is noted at the end of its description.
import { FIELD_TYPES, type Field, type FieldType, given, RunError } from '@decant/core';
import type { TableField } from '@google-cloud/bigquery';

export type Column = TableField;

const NOTE_VERSION = 1;
const NOTE = /\s?\/\* decant:(\d+) (\{.*\}) \*\/$/s;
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

interface Note extends Partial<Pick<Field, 'type' | 'label' | 'unit' | 'analyticalType'>> {
  /** The field's name, and the column's at the time, so that a later rename wins. */
  readonly renamed?: readonly [field: string, column: string];
}

/** By its name in GoogleSQL. */
export function typeOf({ type = 'STRING' }: Column): string {
  return ALIASES[type] ?? type;
}

/** The type of the column's own values, whatever its note says. */
export function storedTypeOf(column: Column): FieldType {
  return column.mode === 'REPEATED' ? 'json' : (FIELD_TYPE_OF[typeOf(column)] ?? 'string');
}

function noteIn(description: string): Note {
  const [, version, json = ''] = NOTE.exec(description) ?? [];
  if (Number(version) > NOTE_VERSION) {
    throw new RunError(
      'UNSUPPORTED',
      `A later version of Decant wrote this table (column notes of version ${version}).`,
      {
        hint: 'Upgrade Decant.',
      },
    );
  }
  try {
    const note: Note = JSON.parse(json);
    return note.type === undefined || FIELD_TYPES.includes(note.type) ? note : {};
  } catch {
    return {};
  }
}

export function fieldOf(column: Column): Field {
  const { name = '', description = '', mode } = column;
  const { renamed, type = storedTypeOf(column), label, unit, analyticalType } = noteIn(description);
  const limit = (digits: string | undefined): number | undefined =>
    digits === undefined || (type !== 'decimal' && type !== 'string') ? undefined : Number(digits);
  return given({
    name: renamed?.[1] === name ? renamed[0] : name,
    type,
    nullable: mode === 'REQUIRED' ? false : undefined,
    precision: limit(column.precision),
    scale: limit(column.scale),
    maxLength: limit(column.maxLength),
    description: description.replace(NOTE, '') || undefined,
    label,
    unit,
    analyticalType,
    nativeType: mode === 'REPEATED' ? `ARRAY<${typeOf(column)}>` : typeOf(column),
  });
}

/** The column with the description from which `fieldOf` gives the field back. People's words give way to the note. */
export function described(column: Column, field: Field): Column {
  const { name, type, label, unit, analyticalType, description = '' } = field;
  const needed: Note = {
    renamed: name === column.name ? undefined : [name, column.name ?? ''],
    type: type === storedTypeOf(column) ? undefined : type,
  };
  const note = [{ ...needed, label, unit, analyticalType }, needed]
    .map((traits) => JSON.stringify(traits))
    .map((json) => (json === '{}' ? '' : ` /* decant:${NOTE_VERSION} ${json} */`))
    .find((text) => text.length <= LONGEST_DESCRIPTION);
  if (note === undefined)
    throw new RunError('UNSUPPORTED', 'The name is too long for BigQuery.', { field: name, hint: 'Use --rename.' });
  const words = description.slice(0, LONGEST_DESCRIPTION - note.length).toWellFormed();
  return { ...column, description: (words + note).trimStart() || undefined };
}
