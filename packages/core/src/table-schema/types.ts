import type { Field } from '../field.ts';

/** What a Decant field has and Table Schema has no word for. */
export type FieldExtension = Partial<
  Pick<Field, 'type' | 'precision' | 'scale' | 'scalars' | 'unit' | 'analyticalType'> & { order: 'dmy' | 'mdy' }
>;

export interface TableSchemaField {
  name: string;
  type?: string;
  format?: string;
  title?: string;
  description?: string;
  decimalChar?: string;
  groupChar?: string;
  bareNumber?: boolean;
  trueValues?: string[];
  falseValues?: string[];
  missingValues?: (string | { value: string })[];
  constraints?: { required?: boolean; maxLength?: number };
  decant?: FieldExtension;
}

/** A Frictionless Table Schema: the parts that Decant reads and writes. */
export interface TableSchema {
  fields: TableSchemaField[];
  primaryKey?: string | string[];
  missingValues?: (string | { value: string })[];
}

export const SCHEMA_TYPES = {
  string: 'string',
  integer: 'integer',
  decimal: 'number',
  float: 'number',
  boolean: 'boolean',
  date: 'date',
  time: 'time',
  datetime: 'datetime',
  timestamp: 'datetime',
  json: 'any',
  binary: 'string',
} as const;
