// What the shared layer needs from each kind of database.
import type {
  Column,
  Field,
  FieldType,
  JsonObject,
  PartTransaction,
  ReadRequest,
  SharedStage,
  Since,
  Table,
  Value,
} from '@decant/core';
import type { Binding } from './binding.ts';
import type { Layout, LayoutOf } from './load/layout.ts';

export type SqlValue = null | string | number | bigint | Uint8Array;

/** What one of a database's own types holds. */
export interface NativeType extends Pick<Field, 'precision' | 'scale' | 'maxLength'> {
  /** Left out where a column may hold anything. */
  readonly type?: FieldType;
  /** The least and the greatest integer. */
  readonly range?: readonly [bigint, bigint];
  /** Decimals of more digits than this may not fit, though some do. */
  readonly sureDigits?: number;
  /** A float of four bytes. */
  readonly isSingle?: boolean;
  /** People use the type for other values too, so a source of one of these types is taken as it is. */
  readonly alsoHolds?: readonly FieldType[];
}

/** How a column of text spells its times, where that isn't the shortest ISO form. */
export interface TimeStyle {
  readonly isSpaced: boolean;
  readonly fractionDigits: number;
}

export interface SqlColumn {
  /** As the database has it, which differs from the field's name only where that isn't allowed. */
  readonly name: string;
  /** As in CREATE TABLE. */
  readonly type: string;
  /** A COLLATE clause, with a space before it. */
  readonly collation?: string;
  /** The values' own type, with the limits of the column. */
  readonly field: Field;
  /** Decant chose the limits, to leave room. They say nothing about the values. */
  readonly isRoomy?: boolean;
  readonly timeStyle?: TimeStyle;
  /** It is read as whatever it holds, and the core finds the type. */
  readonly isInferred?: boolean;
}

export interface TableColumn extends SqlColumn {
  /** The expression for the value that it gets when a row gives none; left out if that is null. */
  readonly fallback?: string;
  /** What follows the type in its definition, where a change of type has to repeat that. */
  readonly attributes?: string;
  readonly isGenerated?: boolean;
  /** A sequence numbers it. */
  readonly isSerial?: boolean;
  /** Quoted, where it has to be moved past the numbers that a load brings. */
  readonly sequence?: string;
}

/** A foreign key of another table, or of the same one, that points at a table. */
export interface Reference {
  readonly dataset: string;
  /** Quoted. */
  readonly table: string;
  readonly columns: readonly string[];
  readonly parentColumns: readonly string[];
}

export interface TableShape {
  /** Quoted, and the same however the table was named. */
  readonly sql: string;
  readonly columns: readonly TableColumn[];
  readonly references: readonly Reference[];
  /** As in DROP. Only a TABLE can be loaded. */
  readonly kind: string;
  /** Why it can't be loaded, though it is a table. */
  readonly refusal?: string;
}

/** What limits the types of a table's columns. */
export interface TableSize {
  readonly columns: number;
  readonly keyColumns: number;
}

/** A database's types and its way of writing SQL. It does no I/O. */
export interface Dialect {
  readonly name: string;
  readonly binding: Binding;
  quote(name: string): string;
  /** The nearest name that a column can have, ending in `suffix`. */
  columnName(wanted: string, suffix: string): string;
  /** Names that are equal after this are the same column. */
  foldName(name: string): string;
  nativeType(type: string): NativeType;
  /** The types that could hold a field, the most natural first. The last holds whatever the database can. */
  typesFor(field: Field, size: TableSize): string[];
  /** Types to try before those when a column is widened. */
  stepsFor?(field: Field): string[];
  /** The rows that a column can't hold, for reasons beyond its `NativeType`. */
  misfits(column: SqlColumn, cells: Column): number[];
  /** The rows that no column could hold. */
  readonly impossible?: { readonly problem: string; rowsOf(column: SqlColumn, cells: Column): number[] };
  /** Whether the values of an existing column survive a change to another type. By default they do. */
  canAlter?(from: TableColumn, to: SqlColumn): boolean;
  /** A condition that holds for every value of the field's type, where the database doesn't see to that. */
  conformity?(column: SqlColumn): string | undefined;
  /** The expression that reads a column. By default its name. */
  selection?(column: SqlColumn): string;
  /** A condition that holds for at least the rows from a value on, if the database can tell. */
  notBefore(column: SqlColumn, since: Since): string | undefined;
  /** A condition that holds for at least the rows with the greatest value. By default, those equal to MAX. */
  nearMaximum?(column: SqlColumn, table: string): string | undefined;
  /** Rows of `table` (as t) that meet the condition with a row of `staged` (as s) get the `[column, value]` pairs. */
  update(table: string, staged: string, condition: string, values: readonly (readonly [string, string])[]): string;
  /** The start of a statement that deletes from `table` (as t). */
  deleteFrom(table: string): string;
  /** Without an index, a join would compare every row with every other. */
  readonly joinsOnlyByIndex?: boolean;
  /** Goes between the columns and the SELECT of an INSERT. */
  readonly insertOption?: string;
  /** What creates a new table, or adds and widens the columns of an existing one. */
  definitionOf(layout: Layout): string[];
}

/** One connection. Its errors are Decant's: a `DataError` where the database refuses a row. */
export interface Session {
  /** It is good for another job. */
  readonly isReusable: boolean;
  rows(sql: string): Promise<SqlValue[][]>;
  /** Like `rows`, for the catalog, settings and a column's types. It isn't published, for it says nothing of the user's job. */
  lookUp(sql: string): Promise<SqlValue[][]>;
  /** Gives the number of rows changed. */
  run(sql: string): Promise<number>;
  /** The tables, without the views, each with those that it refers to. */
  tables(): Promise<Map<string, string[]>>;
  describe(dataset: string): Promise<TableShape | undefined>;
  /** The quoted name for a new table. Refuses one that the database would change. */
  nameForNew(dataset: string): Promise<string>;
  /** From here on it sees one state of the database, which may be one that another shares, and can't write. */
  beginReading(snapshot?: string): Promise<void>;
  /** Lets other sessions see what this one does, and cuts a table into ranges for them. */
  share?(shape: TableShape): ReturnType<NonNullable<Table['share']>>;
  /** The condition for the rows of such a range, and the number of its first. */
  rangeOf?(partition: JsonObject): { readonly condition: string; readonly firstRow: number } | undefined;
  /** Makes it good for any job again. */
  endReading(): Promise<void>;
  /** Opens a transaction, which waits only so long for a lock. */
  beginWriting(): Promise<void>;
  /** Runs one statement of the user's own, and discards its result. */
  execute(sql: string, parameters: readonly Value[]): Promise<void>;
  /** Has the server stop the statement that is under way, if there is one. */
  interrupt?(connect: () => Promise<Session>): Promise<void>;
  /** Streams a SELECT of these columns, as runs of rows. */
  select(sql: string, columns: readonly SqlColumn[]): AsyncIterable<Column[]>;
  /** The rows of an aggregate over parts of a table, if that is faster than one over all of it. */
  aggregateInParts?(dataset: string, select: (from: string) => string): Promise<SqlValue[][] | undefined>;
  /** A faster way to every row of a table, if it has one. The columns that aren't inferred must conform. */
  scan?(dataset: string, columns: readonly TableColumn[]): Promise<AsyncIterable<Column[]> | undefined>;
  /** Opens a query of the user's own. */
  query(sql: string, request: ReadRequest): Promise<Table>;
  /** Rolls back whatever is open. It doesn't wait for work under way. */
  close(): Promise<void>;
}

/** A table in which rows wait. */
export interface Staging {
  /** Quoted. */
  readonly sql: string;
  /** It may return before the rows are in; their error then comes from a later call on the writer. */
  insert(cells: readonly Column[]): Promise<void>;
  /** Gives its columns other types, and converts what they hold. */
  retype(columns: readonly SqlColumn[]): Promise<void>;
  /** Prepares it for being joined on these columns. */
  index(columns: readonly SqlColumn[]): Promise<void>;
}

export interface SharedStaging extends SharedStage {
  /** Puts the adopted parts in the staging table, in order. Gives the number of rows. */
  gather(): Promise<number>;
}

/** Gives the error for a row that the database refused, by how many rows were staged before it. */
export type Blame = (error: unknown, row: number) => unknown;

/** One transaction's connection. The calls come in this order. */
export interface Writer {
  /** The same object throughout. After `begin`, it sees the targets and the staged rows. */
  readonly session: Pick<Session, 'rows' | 'run'>;
  /** Stages a new table in its final shape, out of sight. */
  stageTable(layout: Layout, blame: Blame): Promise<Staging>;
  /** Stages rows for an existing table. */
  stageRows(columns: readonly SqlColumn[], blame: Blame): Promise<Staging>;
  /** Has other connections bring the rows of a staging table. */
  share?(layout: Layout, staging: Staging): Promise<SharedStaging>;
  /** Takes the locks, creates and alters tables, and leaves a transaction open for the rows of existing ones. */
  begin(layouts: readonly Layout[]): Promise<void>;
  /** Where equal keys can be spelt differently, gives those in a staging table the target's spelling. */
  alignKeys?(layout: Layout, staged: string): Promise<void>;
  /** Fails if a constraint that waits for the commit is broken by now. */
  checkDeferred(): Promise<void>;
  /** The last work that can fail, once the rows are in. */
  finish?(layouts: readonly Layout[]): Promise<void>;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export interface Database {
  readonly dialect: Dialect;
  readonly identity: string;
  readonly readersBlockWriters?: boolean;
  /** Only with `creates` does a database that is a file come into being. */
  openSession(creates?: boolean): Promise<Session>;
  openWriter(): Promise<Writer>;
  beginPart?(ticket: JsonObject, part: number, layoutOf: LayoutOf): PartTransaction;
}
