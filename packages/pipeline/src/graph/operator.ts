import type { Field, SourceLike, Step } from '@decant/core';
import type { StepScope } from './scope.ts';
import type { Edge, Table } from './table.ts';

/** The row of a pipeline that declares none. */
export type AnyRow = Record<string, unknown>;

export type FieldName<Row> = NoInfer<keyof Row & string>;

/** One field, or several. */
export type FieldNames<Row> = FieldName<Row> | readonly FieldName<Row>[];

/** What a step of Decant's own says about itself. */
export interface Described<Row> {
  readonly name: string;
  /** All that it was made from. A checkpoint is stale once this has changed. */
  readonly settings?: unknown;
  /** The tables that it reads beside its input. A checkpoint is stale once one of these has changed. */
  readonly sources?: readonly SourceLike[];
  /** Never set. It ties the step to the row of its phase, so that a misspelt field doesn't compile. */
  readonly row?: (row: Row) => void;
}

/** A step on typed batches. `copy` takes these too. */
export interface BuiltIn<Row = AnyRow> extends Step, Described<Row> {
  /** Fields to take for some of those that come in, should they prove to hold no value. */
  ifBlank?(fields: readonly Field[]): Field[];
}

/** What leads to a step. Call one of its methods, once. */
export interface Input {
  /** How many steps lead to it. */
  readonly count: number;
  /** Their rows, those of one step after those of another. */
  asTheyCome(): Promise<Edge>;
  /** The same with fields. If a function of the user's lies upstream, this waits for its last row. */
  typed(): Promise<Table>;
  /** A table for each step that leads here, in the order of the layout. They may be read in any order. */
  separately(): Promise<Table[]>;
}

/** The general form of a step: any inputs, to one table. */
export interface Operator<Row = AnyRow> extends Described<Row> {
  /** It makes rows of its own, so it can begin a pipeline. */
  readonly isSource?: boolean;
  /** It acts on the outside world, so it can end a pipeline, and runs whether or not anything reads its rows. */
  readonly hasEffects?: boolean;
  open(input: Input, scope: StepScope): Promise<Edge>;
}
