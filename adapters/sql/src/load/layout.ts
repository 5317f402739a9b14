import {
  alreadyExists,
  type BadCell,
  checkSameUnit,
  DataError,
  type Field,
  listNames,
  namesOf,
  pairFields,
  primaryKeyOf,
  quote,
  RunError,
  unpairedFields,
  type WriteRequest,
  withPrimaryKey,
} from '@decant/core';
import { columnFor, columnNames, isHeldAsText, isUntyped } from '../columns/column.ts';
import { widerColumns } from '../columns/widen.ts';
import type { Dialect, Session, SqlColumn, TableColumn, TableShape, TableSize } from '../contracts.ts';
import { fieldsLacking } from './faults.ts';

export interface LoadColumn extends SqlColumn {
  /** The column as the table has it now. Left out for one that the load adds. */
  readonly existing?: TableColumn;
}

export type Widening = Pick<BadCell, 'field' | 'value'>;

export type LayoutOf = (request: WriteRequest) => Promise<Layout>;

/** Which column each field of a load goes to, and which of them identify a row. It widens as values need it to. */
export class Layout {
  readonly dialect: Dialect;
  readonly request: WriteRequest;
  readonly dataset: string;
  /** The table's quoted name. */
  readonly sql: string;
  /** Left out if the load creates the table. */
  readonly table: TableShape | undefined;
  /** One for each field of the request, in the same order. */
  columns: readonly LoadColumn[];
  /** The cells that have widened a column. Given to `widen` in order, they make another layout like this one. */
  readonly widenings: Widening[] = [];
  /** Indexes into `columns`. */
  readonly #key: readonly number[];
  readonly #size: TableSize;
  readonly #tried = new Set<string>();

  private constructor(dialect: Dialect, request: WriteRequest, sql: string, table: TableShape | undefined) {
    this.dialect = dialect;
    this.request = request;
    this.dataset = request.dataset ?? '';
    this.sql = sql;
    this.table = table;
    const { fields } = request;
    const present = table?.columns ?? [];
    const keyColumns = primaryKeyOf(table ? present.map(({ field }) => field) : fields).length;
    this.#size = { columns: Math.max(present.length, fields.length), keyColumns };
    this.columns = this.#place(fields, present);
    this.#key = this.#chooseKey();
    this.#check();
  }

  static async of(dialect: Dialect, session: Session, request: WriteRequest): Promise<Layout> {
    const dataset = request.dataset ?? '';
    const table = await session.describe(dataset);
    if (table && request.mode === 'create') throw alreadyExists();
    if (table && table.kind !== 'TABLE') {
      throw new RunError('UNSUPPORTED', `It is a ${table.kind.toLowerCase()}, which can only be read.`);
    }
    if (table?.refusal) throw new RunError('UNSUPPORTED', table.refusal);
    return new Layout(dialect, request, table?.sql ?? (await session.nameForNew(dataset)), table);
  }

  get key(): LoadColumn[] {
    return this.#key.map((index) => this.columns[index]);
  }

  /** What the stage takes. */
  get fields(): Field[] {
    const fields = this.columns.map(({ field }) => field);
    return withPrimaryKey(fields, namesOf(this.key.map(({ field }) => field)));
  }

  /** Rows are matched to the table's by key. Otherwise they are only inserted. */
  get matchesRows(): boolean {
    const { mode } = this.request;
    return mode === 'upsert' || (mode === 'replace' && !!this.table?.references.length);
  }

  get added(): LoadColumn[] {
    return this.columns.filter(({ existing }) => !existing);
  }

  get widened(): (LoadColumn & { existing: TableColumn })[] {
    return this.columns.flatMap(({ existing, ...column }) =>
      existing && existing.type !== column.type ? [{ ...column, existing }] : [],
    );
  }

  /** The table's columns that the source has no field for. */
  get unfilled(): TableColumn[] {
    const filled = new Set(this.columns.map(({ existing }) => existing));
    return this.table?.columns.filter((column) => !filled.has(column) && !column.isGenerated) ?? [];
  }

  /** The unfilled columns that a new row can't do without. */
  get lacking(): string[] {
    const required = this.unfilled.filter(({ field, fallback }) => field.nullable === false && fallback === undefined);
    return required.map(({ field }) => field.name);
  }

  /** Moves the cell's column to its next wider type, if it has one and may change. */
  widen({ field: name, value }: Widening): boolean {
    const index = this.columns.findIndex(({ field }) => field.name === name);
    const column = this.columns[index];
    const { existing } = column;
    if (value === undefined || (existing && (!this.request.evolve || existing.isGenerated))) return false;
    const labelOf = ({ type, field }: SqlColumn): string => `${index} ${type} ${field.type}`;
    this.#tried.add(labelOf(column));
    const wider = widerColumns(this.dialect, column, value, this.#size).find(
      (other) => !this.#tried.has(labelOf(other)) && (!existing || (this.dialect.canAlter?.(existing, other) ?? true)),
    );
    if (!wider) return false;
    this.columns = this.columns.with(index, { ...wider, existing });
    this.widenings.push({ field: name, value });
    if (isHeldAsText(this.dialect, wider)) {
      const reason = `${this.dialect.name} has no ${wider.field.type} type that holds ${quote(value)}`;
      this.notify('STORED_AS_TEXT', name, `is stored as text, because ${reason}. Decant reads it back unchanged.`);
    }
    return true;
  }

  notify(code: string, field: string, rest: string): void {
    this.request.notify({ code, field, message: `In ${quote(this.dataset)}, ${quote(field)} ${rest}` });
  }

  #place(fields: readonly Field[], present: readonly TableColumn[]): LoadColumn[] {
    const { dialect } = this;
    const known = present.map(({ field }) => field);
    const homeless = unpairedFields(fields, known);
    if (this.table && homeless.length > 0 && !this.request.evolve) {
      throw new DataError('FIELD_MISMATCH', `There is no column for ${listNames(namesOf(homeless))}.`, {
        hint: `It has ${listNames(namesOf(known))}. Use --evolve to add columns, or --select or --rename.`,
      });
    }
    const taken = present.map(({ name }) => name);
    const names = columnNames(dialect, namesOf(homeless), taken);
    const sources = pairFields(fields, known);
    return fields.map((field, index): LoadColumn => {
      const existing: TableColumn | undefined = present[sources.indexOf(index)];
      if (existing) return { ...existing, field: this.#fieldIn(existing, field), existing };
      const name = names[homeless.indexOf(field)];
      if (name !== field.name) {
        const reason = `${dialect.name} doesn't allow its own. Decant reads it back under its own`;
        this.notify('COLUMN_RENAMED', field.name, `gets the column name ${quote(name)}, because ${reason}.`);
      }
      // The rows that are there already have no value for an added column.
      const wanted = this.table ? { ...field, nullable: undefined, primaryKey: undefined } : field;
      return columnFor(dialect, name, dialect.typesFor(wanted, this.#size)[0], wanted);
    });
  }

  /** The field that an existing column's values are converted to. */
  #fieldIn(column: TableColumn, incoming: Field): Field {
    const { field } = column;
    if (column.isGenerated) {
      this.notify('COLUMN_COMPUTED', field.name, "is computed by the database, so the source's values are not used.");
      return { ...field, nullable: undefined };
    }
    checkSameUnit(incoming, field);
    const { alsoHolds } = this.dialect.nativeType(column.type);
    const takesIncoming = isUntyped(this.dialect, column) || alsoHolds?.includes(incoming.type);
    return takesIncoming ? { ...field, type: incoming.type, scalars: incoming.scalars } : field;
  }

  #chooseKey(): number[] {
    const { table, request, columns } = this;
    const declared = primaryKeyOf(request.fields).map((name) => namesOf(request.fields).indexOf(name));
    if (!table) return declared;
    if (!this.matchesRows) return request.key?.length ? declared : [];
    if (request.key?.length) return declared;
    const own = primaryKeyOf(table.columns.map(({ field }) => field));
    const candidates = [
      own.map((name) => columns.findIndex(({ field }) => field.name === name)),
      declared,
      ...(request.mode === 'replace' ? table.references : []).map(({ parentColumns }) =>
        parentColumns.map((name) => columns.findIndex((column) => column.name === name)),
      ),
    ];
    return candidates.find((key) => key.length > 0 && !key.includes(-1)) ?? [];
  }

  #check(): void {
    const { mode } = this.request;
    if (!this.table && this.columns.length === 0) {
      throw new DataError('NO_ROWS', 'The source has no fields, and a table needs at least one.');
    }
    if (mode === 'upsert' && this.#key.length === 0 && this.columns.length > 0) {
      throw new RunError(
        'INVALID_OPTION',
        'An upsert needs a key, and the source has no fields that are known as one.',
        {
          hint: 'Name them with --key.',
        },
      );
    }
    if (this.lacking.length > 0 && mode !== 'upsert' && this.columns.length > 0) throw fieldsLacking(this.lacking);
  }
}
