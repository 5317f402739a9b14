import type { FieldType } from '../field.ts';
import type { Value } from '../values/value.ts';
import type { ReadRequest, Table } from './table.ts';

/** A value for a placeholder. */
export interface SqlParameter {
  readonly value: Value;
  /** Where the value alone doesn't tell, as with dates, which are text. */
  readonly type?: FieldType;
}

/** One statement in a store's own dialect, with a placeholder for each parameter. */
export interface SqlStatement {
  readonly text: string;
  readonly parameters: readonly SqlParameter[];
}

/** How to run statements that write. */
export interface ExecuteRequest {
  /** The statements take effect together or not at all, as far as the store can see to that. */
  readonly transaction: boolean;
  readonly signal?: AbortSignal;
}

/** Runs the user's own SQL, one call after another, on a connection that is kept between them. */
export interface SqlRunner {
  /** For messages, such as `PostgreSQL`. */
  readonly store: string;
  readonly mostParameters: number;
  /** Nothing can be written while any table of the store is being read. */
  readonly readersBlockWriters?: boolean;
  /** Gives any text as one name, or refuses it. */
  quote(name: string): string;
  /** The placeholder for the parameter with this number, from 1. Refuses a value that would arrive changed. */
  placeholder(parameter: SqlParameter, number: number): string;
  /** Opens a statement that only reads. The table is read once, and closed before the next call. */
  query(statement: SqlStatement, request: Pick<ReadRequest, 'notify' | 'signal'>): Promise<Table>;
  /** Runs statements in order, and discards their results. */
  execute(statements: Iterable<SqlStatement> | AsyncIterable<SqlStatement>, request: ExecuteRequest): Promise<void>;
}
