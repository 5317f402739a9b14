import type { DataRecord, JsonValue, Place, TableSchema } from '@decant/core';

type SchemaField = TableSchema['fields'][number];
type Bound = number | string;
type Names = string | readonly string[];

export const FIELDS_MATCHES = ['exact', 'equal', 'subset', 'superset', 'partial'] as const;

/** How much a failure matters. */
export interface Gravity {
  /** A warning is reported, and stops nothing. The default is `error`. */
  severity?: 'error' | 'warning';
  /** How many rows may fail: a count, or a share such as `0.5%`. */
  tolerance?: number | string;
}

/** Table Schema's constraints, and two of Decant's own. */
export interface Constraints {
  /** No value is null, or one of `missingValues`. */
  required?: boolean;
  /** No value repeats. */
  unique?: boolean;
  /** The only values that it may have. */
  enum?: readonly JsonValue[];
  /** A regular expression that the whole text must match. */
  pattern?: string;
  minimum?: Bound;
  maximum?: Bound;
  exclusiveMinimum?: Bound;
  exclusiveMaximum?: Bound;
  minLength?: number;
  maxLength?: number;
  jsonSchema?: Readonly<Record<string, unknown>>;
  /** From 0 to 1. */
  maxNullRatio?: number;
  /** How old the newest value may be, as in `90m`, `24h` or `7d`. */
  maxAge?: string;
}

export interface ForeignKey {
  fields: Names;
  /** `resource` is a dataset beside the one checked, or any location. Without it, the dataset refers to itself. */
  reference: { resource?: string; fields: Names };
}

/** One or more rules. Those about a single field name it in `field`. */
export interface Check extends Gravity, Constraints, Omit<SchemaField, 'name' | 'constraints'> {
  /** Replaces the name that is made from the rule. */
  name?: string;
  /** The field that the rules about a single field are for. */
  field?: string;
  /** The rule is skipped, and doesn't fail, if there is no such field. */
  optional?: boolean;
  /** Fields that are unique together, and never null. */
  primaryKey?: Names;
  /** Fields that are unique together. Rows with a null among them are not compared. */
  uniqueKey?: Names;
  /** Every key must be in another dataset. */
  foreignKey?: ForeignKey;
  /** The fields that there must be. */
  columns?: readonly string[];
  /** How the fields must match `columns`. The default is `equal`: the same, in any order. */
  fieldsMatch?: (typeof FIELDS_MATCHES)[number];
  /** The fewest and the most rows that there may be. */
  rowCount?: { min?: number; max?: number };
  /** Must be true of every record. */
  where?: (record: DataRecord) => boolean;
}

export interface CheckedField extends Gravity, Constraints, Omit<SchemaField, 'constraints'> {
  constraints?: Constraints;
  categories?: readonly (string | number | { value: string | number })[];
}

/** A Table Schema, a list of `checks`, or both. */
export interface ChecksDocument extends Partial<Omit<TableSchema, 'fields'>> {
  fields?: readonly CheckedField[];
  fieldsMatch?: Check['fieldsMatch'];
  uniqueKeys?: readonly (readonly string[])[];
  foreignKeys?: readonly ForeignKey[];
  checks?: readonly Check[];
}

/** The path of a file in YAML or JSON, or of a module whose default export is the checks; or the checks themselves. */
export type Checks = string | ChecksDocument | readonly Check[];

/** Where a check failed, and why. */
export interface CheckFailure extends Place {
  readonly reason: string;
}

/** The outcome of one rule. */
export interface CheckResult {
  readonly name: string;
  /** Such as `required` or `rowCount`. */
  readonly rule: string;
  readonly fields: readonly string[];
  readonly severity: 'error' | 'warning';
  /** `tolerated` and `rejected` pass: the failing rows were within the tolerance, or were set aside. */
  readonly status: 'passed' | 'tolerated' | 'rejected' | 'warned' | 'failed';
  readonly passed: boolean;
  /** Rows that broke the rule. */
  readonly failedCount: number;
  readonly message: string;
  /** The first few. */
  readonly examples: readonly CheckFailure[];
}
