import type { Batch, Field, JsonObject } from '@decant/core';
import type { Records } from './records.ts';

/** Rows whose fields are known before the first of them. It can be read once, and does no work until then. */
export interface Table {
  readonly fields: readonly Field[];
  readonly batches: AsyncIterable<Batch>;
  /** What the source's store says about the dataset, for a target of the same kind. */
  readonly metadata?: JsonObject;
}

/** Rows stay records from one of the user's functions to the next, and become a batch when something needs columns. */
export type Chunk = Batch | Records;

/** Rows whose fields may differ from chunk to chunk, so that they are known only after the last. */
export interface LooseTable {
  readonly fields?: undefined;
  /** Those of the tables that it was united from. They are its fields even if such a table has no rows. */
  readonly someFields?: readonly Field[];
  readonly batches: AsyncIterable<Chunk>;
  readonly metadata?: JsonObject;
}

/** What passes from one step to the next. */
export type Edge = Table | LooseTable;

/** Opens a step, and through it all that lead to it. It is called once. */
export type Outlet = () => Promise<Edge>;
