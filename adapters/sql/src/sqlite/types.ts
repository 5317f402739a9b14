import { DOUBLE_DIGITS, type Field, type FieldType } from '@decant/core';
import { integerRange } from '../columns/misfits.ts';
import type { NativeType } from '../contracts.ts';

type Affinity = 'INTEGER' | 'TEXT' | 'BLOB' | 'REAL' | 'NUMERIC';

export const INTEGER_RANGE = integerRange(8);

const OWN_TYPES: Readonly<Record<FieldType, string>> = {
  string: 'TEXT',
  integer: 'INTEGER',
  decimal: 'NUMERIC',
  float: 'REAL',
  boolean: 'BOOLEAN',
  date: 'DATE',
  time: 'TIME',
  datetime: 'DATETIME',
  timestamp: 'TIMESTAMPTZ',
  // A column declared as JSON would turn 1.10 into 1.1, and round long numbers.
  json: 'TEXT',
  binary: 'BLOB',
};

const BY_AFFINITY: Readonly<Record<Affinity, NativeType>> = {
  INTEGER: { type: 'integer', range: INTEGER_RANGE },
  TEXT: { type: 'string' },
  BLOB: { type: 'binary' },
  REAL: { type: 'float' },
  NUMERIC: {},
};

const BY_NAME: readonly (readonly [RegExp, NativeType])[] = [
  [/^(ANY)?$/, {}],
  [/^BOOL(EAN)?$/, { type: 'boolean' }],
  [/^(NUMERIC|DECIMAL|NUMBER)\b/, { type: 'decimal', sureDigits: DOUBLE_DIGITS }],
  [/^DATE$/, { type: 'date' }],
  [/^TIME\b/, { type: 'time' }],
  [/^DATETIME\b/, { type: 'datetime' }],
  [/^TIMESTAMP(TZ| WITH TIME ZONE)/, { type: 'timestamp' }],
  // CURRENT_TIMESTAMP has no zone, so most such columns have none.
  [/^TIMESTAMP\b/, { type: 'datetime', alsoHolds: ['timestamp'] }],
  [/^JSON$/, { type: 'json' }],
];

/** By the rules of https://sqlite.org/datatype3.html, in their order. */
export function affinityOf(type: string): Affinity {
  if (/INT/i.test(type)) return 'INTEGER';
  if (/CHAR|CLOB|TEXT/i.test(type)) return 'TEXT';
  if (/BLOB|^$/i.test(type)) return 'BLOB';
  return /REAL|FLOA|DOUB/i.test(type) ? 'REAL' : 'NUMERIC';
}

/** SQLite ignores the lengths and scales in a declared type, so they are no limits. */
export function nativeType(type: string): NativeType {
  return BY_NAME.find(([pattern]) => pattern.test(type.toUpperCase()))?.[1] ?? BY_AFFINITY[affinityOf(type)];
}

export function typesFor({ type, scalars }: Field): string[] {
  return [...new Set([scalars ? '' : OWN_TYPES[type], 'TEXT'])];
}
