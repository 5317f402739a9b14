import type { Field, FieldType } from './field.ts';
import type { TableSchema } from './table-schema/types.ts';
import type { Value } from './values/value.ts';

/** How to read a source. Every option replaces a guess; ordinary files need none. */
export interface ReadOptions {
  /** The sheet, table or collection to read, in place of any that the location names after its `#`. */
  dataset?: string;
  /** Such as `csv`, `ndjson`, `xlsx` or `sqlite`. By default from the content and the extension. */
  format?: string;
  /** Pins fields: a Table Schema, the path of one, or a list of fields. Those left out are inferred. */
  schema?: string | TableSchema | Field[];
  /** Pins types by field name, each as `TYPE` or `TYPE:FORMAT`. */
  types?: Readonly<Record<string, string>>;
  /** For text that is not UTF-8 and has no byte order mark. */
  encoding?: string;
  /** What separates cells; `none` for one column of whole lines. */
  delimiter?: string;
  /** What encloses cells; `none` if nothing does. */
  quote?: string;
  /** What precedes a quote inside a quoted cell, if not a second quote. */
  escape?: string;
  /** Lines that start with this are left out. */
  comment?: string;
  /** The line of the header, its first and last lines, or false if there is none. */
  header?: false | number | readonly [first: number, last: number];
  /** Where the table is: lines (`5:200`, `5:`) or cells (`B5:F200`). */
  range?: string;
  /** Replaces the markers that mean null among numbers, dates and booleans. */
  nulls?: readonly string[];
  /** Reads a row with no values as a row of nulls. */
  keepBlankRows?: boolean;
  /** Fills short rows with nulls. */
  padShortRows?: boolean;
  /** Flattens nested objects to fields with dotted names. */
  expand?: boolean;
  /** `string` makes `rows()` and `records()` give every decimal as its digits. */
  decimals?: 'number' | 'string';
  /** Only these fields, in this order. */
  select?: readonly string[];
  /** Only the first rows. Types are then inferred from those alone. */
  limit?: number;
  /** A query to read, in place of a dataset, from a database. */
  query?: string;
  /** Values for the query's placeholders. */
  parameters?: readonly Value[];
}

export const WRITE_MODES = ['create', 'append', 'replace', 'upsert'] as const;
/** What to do about a dataset that exists: refuse it, add rows, swap its rows, or update them by key. */
export type WriteMode = (typeof WRITE_MODES)[number];

/** How to write a target. */
export interface WriteOptions {
  /** `create`, the default, refuses a dataset that exists. The others create one that doesn't. */
  mode?: WriteMode;
  /** The fields that identify a row. By default the primary key. */
  key?: readonly string[];
  /** Without these, a target spools its records and infers the fields from all of them. */
  fields?: readonly Field[];
  /** The format of a file or stream. By default from the extension; CSV for a stream. */
  format?: string;
  /** What separates the cells of a new CSV file. */
  delimiter?: string;
  /** Adds and widens columns of an existing table to fit the rows. */
  evolve?: boolean;
  /** With `upsert`, deletes the rows whose keys the source doesn't have. */
  deleteMissing?: boolean;
  /** Allows existing rows to be replaced with none. */
  allowEmpty?: boolean;
  /** Nests dotted names again, in a store of documents. */
  expand?: boolean;
}

/** Only rows where the field is null, or at least the value, are wanted. */
export interface Since {
  readonly field: string;
  readonly type: FieldType;
  readonly value: NonNullable<Value>;
}

/** How far a call has come. */
export interface Progress {
  /** `scanning` is the first look at every value, which decides the types. */
  readonly phase: 'scanning' | 'reading' | 'committing';
  readonly dataset: string;
  /** In this phase so far. */
  readonly rows: number;
  /** How much of this phase is done, from 0 to 1, if that is known. */
  readonly fraction?: number;
}

/** Cancellation and progress, which every long call takes. */
export interface Control {
  /** Stops the call, which rejects with `ABORTED` and commits nothing. */
  signal?: AbortSignal;
  /** Called after each batch. */
  onProgress?: (progress: Progress) => void;
}

/** Leaves out options that are undefined, so that they override nothing. */
export function given<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as T;
}
