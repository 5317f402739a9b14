import type { RawBatch } from '../batch/raw-batch.ts';
import type { Field } from '../field.ts';
import type { Notify } from '../notice.ts';
import type { ReadOptions, Since } from '../options.ts';
import type { Findings } from '../streams/first-reading.ts';
import type { JsonObject } from '../values/value.ts';

/** A part of a table, as plain data that another thread or machine could be sent. Only its adapter can read it. */
export type Partition = JsonObject;

/** How delimited text is written. */
export interface Dialect {
  /** Empty if each line is one cell. */
  readonly delimiter: string;
  /** Empty if cells are never quoted. */
  readonly quote: string;
  /** The same as `quote` where quotes are doubled. */
  readonly escape: string;
  readonly lineEnd: string;
  /** Spaces after a delimiter are not part of the cell. */
  readonly skipInitialSpace: boolean;
  readonly comment?: string;
  readonly encoding: string;
  readonly byteOrderMark: boolean;
}

/** What an adapter decided about a table, for `describe`. */
export interface TableFacts {
  readonly format?: string;
  readonly dialect?: Dialect;
  /** The lines of the header; none if the names were made up. */
  readonly headerLines?: readonly number[];
  /** What the store says about the dataset, such as a title and licences, for a target of the same kind. */
  readonly metadata?: JsonObject;
}

/**
 * `select`, `limit` and `since` are hints: the core applies them again, so an adapter may push down any or none.
 * Adapters refuse a `query` that they can't run.
 */
export interface ReadRequest extends ReadOptions {
  readonly dataset?: string;
  /** The core applies it. A table with no header takes its names from it. */
  readonly schema?: Field[];
  /** From a store that records its dialect. Otherwise it is guessed. */
  readonly skipInitialSpace?: boolean;
  readonly since?: Since;
  /** From `Table.share`: the state of the store to read. */
  readonly snapshot?: string;
  /** Reports what was guessed or left out. */
  readonly notify: Notify;
  readonly signal?: AbortSignal;
}

/** A field whose type the store doesn't know. The core infers it. */
export interface UntypedField extends Pick<Field, 'name' | 'nullable' | 'primaryKey' | 'description' | 'nativeType'> {
  readonly type?: undefined;
}

/** A dataset that is open for reading. */
export interface Table {
  /** All its fields, whatever is selected. Left out where the names, too, are found by reading. */
  readonly fields?: readonly (Field | UntypedField)[];
  /** What `describe` shows about it. */
  readonly facts?: TableFacts;
  /** `batches` can be called only once. If the core has to read twice, it spools. */
  readonly isOneShot?: boolean;
  /** The same rows at every call. With any field to infer, the core reads all of them once before it delivers any. */
  batches(partition?: Partition): AsyncIterable<RawBatch>;
  /** Parts that together give the rows of `batches()`, in order. */
  partitions?(): Promise<Partition[]>;
  /** Lets other connections read parts of just what this one sees, for as long as it stays open. */
  share?(): Promise<{ snapshot: string; partitions: Partition[] }>;
  /** Its types, where they have been decided elsewhere. */
  readonly findings?: Findings;
  /** The same object whenever it is opened on the same content. Without it, each opening's fields are decided anew. */
  readonly basis?: object;
  /** How far the current reading has come, from 0 to 1. */
  fractionRead?(): number | undefined;
  /** Frees what it holds. */
  close?(): Promise<void>;
}
