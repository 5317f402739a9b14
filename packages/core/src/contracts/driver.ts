import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import type { Place } from '../errors.ts';
import type { Field } from '../field.ts';
import type { Location } from '../location.ts';
import type { Notify } from '../notice.ts';
import type { Since, WriteMode, WriteOptions } from '../options.ts';
import type { JsonObject } from '../values/value.ts';
import type { PartTransaction, SharedStage } from './parts.ts';
import type { SqlRunner } from './sql.ts';
import type { ReadRequest, Table } from './table.ts';

/** An adapter for a kind of store. It lists, reads and stages datasets; the core derives the rest. */
export interface Driver {
  readonly name: string;
  /** `format` is what the user named, if anything. Of the drivers that accept, the last registered wins. */
  accepts(location: Location, format?: string): boolean | Promise<boolean>;
  /** Creates nothing: a store that doesn't exist yet comes into being with its first commit. */
  connect(location: Location, format?: string): Promise<Connection>;
}

/** An open store. The core may use one for several reads and transactions at once. */
export interface Connection {
  /** The same for every connection to one store, however its location was spelt. Never shown. */
  readonly identity: string;
  /** A store of named datasets. Otherwise it is one table, such as a CSV file, and `dataset` may be undefined. */
  readonly holdsMany: boolean;
  /** The dataset that the location means, where only the store can say, as with the id in a spreadsheet's link. */
  readonly dataset?: string;
  /** One transaction can hold several stages, and publishes them together. */
  readonly sharesCommit?: boolean;
  /** A dataset can exist with no fields, as an empty collection does. */
  readonly needsNoFields?: boolean;
  /** Tables that others refer to come first. */
  datasetNames(): Promise<string[]>;
  /** Whether the dataset exists. It is undefined only for a store that is one table. */
  has(dataset: string | undefined): Promise<boolean>;
  /** Opens a dataset that exists, or the result of `request.query`. */
  read(request: ReadRequest): Promise<Table>;
  /** Starts a transaction, with no I/O yet. */
  begin(): Transaction;
  /** Stages one part of another process's load, by the ticket of its `SharedStage`. */
  beginPart?(ticket: JsonObject, part: number): PartTransaction;
  /** Removes a dataset that exists. */
  destroy(dataset: string | undefined): Promise<void>;
  /**
   * Whether a copy may write to it while the types are still being confirmed, and abort and begin again if they aren't.
   * A new dataset must be the same for any inferred field of up to 15 digits, and hold them, with 6 after the point.
   */
  takesGuess?(format?: string): boolean;
  /** Whether reading it would read the store with this identity too, as a glob may. */
  includes?(identity: string): Promise<boolean>;
  /** Makes every read see one state of the store, until the function that it gives is called. */
  snapshot?(): Promise<() => Promise<void>>;
  /** The greatest value of a field, at full precision; nothing if it has none. Needed for incremental copies. */
  maximum?(dataset: string, field: string): Promise<Since | undefined>;
  /** What staging and committing would run, without doing it. Types that the store can't hold go to `notify`. */
  plan?(request: WriteRequest): Promise<string[]>;
  /** For a store that runs SQL: what a pipeline's `query` and `execute` steps need. */
  sql?(): SqlRunner;
  /** Called when its last user has finished. Without it, the connection is kept. */
  close?(): Promise<void>;
  /** In place of `close`, for one that is kept between readings: frees what it holds when its source is closed. */
  dispose?(): void;
}

/** What to stage. */
export interface WriteRequest extends WriteOptions {
  readonly dataset: string | undefined;
  readonly mode: WriteMode;
  /** The fields of the rows to come. A `key` that was given is marked as their primary key. */
  readonly fields: readonly Field[];
  /** That of the source's facts. */
  readonly metadata?: JsonObject;
  /** Reports what the store changed or decided, such as a column written as text. */
  readonly notify: Notify;
  readonly signal?: AbortSignal;
  /** Where the source had a row, given how many were written to the stage before it. For faults that show up late. */
  placeOfRow?(row: number): Place;
}

/** Writes that become visible together or not at all. */
export interface Transaction {
  /** Opens one dataset for writing. A mode that the store lacks must be refused, with `UNSUPPORTED`. */
  stage(request: WriteRequest): Promise<Stage>;
  /** Does all that can fail, short of publishing. Called once, after the last write to any stage. */
  prepare(): Promise<void>;
  /** In `create` mode, must fail if the dataset has appeared meanwhile. */
  commit(): Promise<void>;
  /** Leaves no trace. May be called at any point before a commit succeeds, even while a write is under way. */
  abort(): Promise<void>;
}

/** Where the rows of one dataset wait for the commit. */
export interface Stage {
  /**
   * The fields that `write` expects: those of the request, or of the existing dataset. The core matches them by name,
   * converts the values, fills those that the source lacks with null, and holds rows to `nullable`, `precision`,
   * `scale` and `maxLength` (unless `inferred`).
   */
  readonly fields: readonly Field[];
  /** Nobody is reading any more, as with a closed pipe. */
  readonly isAbandoned?: boolean;
  /** Cells that the store can't hold, for reasons that the fields don't express. Their rows become bad rows. */
  check?(batch: Batch): BadCell[];
  /** Makes room for a cell that didn't fit, if it may, by changing `fields`. The batch is then fitted again. */
  widen?(cell: BadCell): boolean;
  /** Adds rows that have `fields`. The next call waits for this one. */
  write(batch: Batch): Promise<void>;
  /**
   * With `deleteMissing`: keys of rows that the source still has, though they are not written this time. The batch
   * holds those of `fields` that are marked `primaryKey`.
   */
  retain?(keys: Batch): Promise<void>;
  /** Has other processes write its rows, in place of `write`. */
  share?(): Promise<SharedStage>;
}
