import {
  type Column,
  type Field,
  given,
  isNumeric,
  quote,
  type RawBatch,
  type ReadRequest,
  range,
  type Table,
  type UntypedField,
} from '@decant/core';
import { isHeldAsText, isUntyped } from './columns/column.ts';
import type { Dialect, Session, SqlColumn, SqlValue, TableShape } from './contracts.ts';

/** A column's field, as a source declares it. */
export function sourceField(dialect: Dialect, column: SqlColumn): Field {
  const { precision, scale, ...unlimited } = column.field;
  const field = column.isRoomy ? unlimited : column.field;
  if (!isHeldAsText(dialect, column)) return field;
  // The text is plain, however the file that it came from was spelt.
  return given({
    ...field,
    missingValues: undefined,
    spelling: isNumeric(field.type) ? { decimalMark: '.' } : undefined,
  });
}

export async function* numbered(
  names: readonly string[],
  runs: AsyncIterable<Column[]>,
  first = 1,
): AsyncGenerator<RawBatch> {
  let next = first;
  for await (const columns of runs) {
    const positions = range(next, next + columns[0].length);
    next += positions.length;
    yield { names, columns, positions, origin: { unit: 'row' } };
  }
}

/** Runs the aggregate that `select` makes for a source of rows. It may give a row for each of several parts. */
type Aggregate = (select: (from: string) => string) => Promise<SqlValue[][]>;

/** The columns whose types say nothing, or that hold values of another type. */
export async function columnsToInfer(
  dialect: Dialect,
  columns: readonly SqlColumn[],
  aggregate: Aggregate,
  { notify }: Pick<ReadRequest, 'notify'>,
): Promise<Set<SqlColumn>> {
  const untyped = columns.filter((column) => isUntyped(dialect, column));
  const doubted = columns.filter((column) => !untyped.includes(column) && dialect.conformity?.(column));
  const tests = doubted.map(
    (column) => `CASE WHEN ${dialect.conformity?.(column)} OR ${dialect.quote(column.name)} IS NULL THEN 0 ELSE 1 END`,
  );
  // A filter costs less than aggregates, which then see few rows or none. SQLite limits how many ORs can be chained.
  const hasFault = `CASE ${tests.map((test) => `WHEN ${test} THEN 1`).join(' ')} END`;
  const maxima = tests.map((test) => `MAX(${test})`).join(', ');
  const parts = tests.length > 0 ? await aggregate((from) => `SELECT ${maxima} FROM ${from} WHERE ${hasFault}`) : [];
  const mixed = doubted.filter((_, index) => parts.some((faults) => Number(faults[index]) === 1));
  for (const { field, type } of mixed) {
    const message = `${quote(field.name)} is declared as ${type}, but not all its values are of type ${field.type}, so its type is inferred.`;
    notify({ code: 'TYPE_INFERRED', field: field.name, message });
  }
  return new Set([...untyped, ...mixed]);
}

function untypedField({ field: { name, nullable, primaryKey, description, nativeType } }: SqlColumn): UntypedField {
  return given({ name, nullable, primaryKey, description, nativeType });
}

/** A query's column that comes straight from a table has its type, but a join may repeat or null its values. */
export function resultColumn(origin: SqlColumn, name: string, fieldName: string): SqlColumn {
  const { nullable, primaryKey, ...field } = origin.field;
  return { name, type: origin.type, isRoomy: origin.isRoomy, field: { ...field, name: fieldName } };
}

export function resultField(dialect: Dialect, column: SqlColumn): Field | UntypedField {
  return column.isInferred ? { name: column.field.name } : sourceField(dialect, column);
}

/** The same column, to be read as whatever it holds. */
export function asUntyped<T extends SqlColumn>(column: T): T {
  return { ...column, isInferred: true };
}

/** Under plain names, because mysql2 refuses some, such as `__proto__`. */
export function selectionOf(dialect: Dialect, columns: readonly SqlColumn[]): string {
  return columns
    .map((column, index) => `${dialect.selection?.(column) ?? dialect.quote(column.name)} AS c${index}`)
    .join(', ');
}

function filterFor(dialect: Dialect, columns: readonly SqlColumn[], { since, types, schema }: ReadRequest): string {
  const column = columns.find(({ field }) => field.name === since?.field);
  // The database doesn't know what a pinned type makes of the values.
  const isPinned =
    since && (Object.hasOwn(types ?? {}, since.field) || schema?.some(({ name }) => name === since.field));
  const condition = since && column && !isPinned && !isHeldAsText(dialect, column) && dialect.notBefore(column, since);
  return condition ? ` WHERE ${dialect.quote(column.name)} IS NULL OR ${condition}` : '';
}

/** The columns to read for a request. An expanded field is selected by the names of its parts. */
export function selectedOf<T>(
  all: readonly T[],
  nameOf: (column: T) => string,
  { select, expand }: ReadRequest,
): readonly T[] {
  const selected = all.filter((column) => expand || (select?.includes(nameOf(column)) ?? true));
  return selected.length > 0 ? selected : all;
}

/** Opens a table or a view, with the selection, the limit and the cursor pushed down. */
export async function readTable(
  dialect: Dialect,
  session: Session,
  shape: TableShape,
  request: ReadRequest,
): Promise<Table> {
  const { dataset = '', limit } = request;
  const wanted = selectedOf(shape.columns, ({ field }) => field.name, request);
  const rest = `FROM ${shape.sql}${filterFor(dialect, shape.columns, request)}${limit === undefined ? '' : ` LIMIT ${limit}`}`;
  const names = wanted.map(({ name }) => dialect.quote(name)).join(', ');
  const isWhole = rest === `FROM ${shape.sql}`;
  const aggregate: Aggregate = async (over) =>
    (isWhole && (await session.aggregateInParts?.(dataset, over))) ||
    session.lookUp(over(`(SELECT ${names} ${rest}) t`));
  const inferred = await columnsToInfer(dialect, wanted, aggregate, request);
  const read = wanted.map((column) => (inferred.has(column) ? asUntyped(column) : column));
  const sql = `SELECT ${selectionOf(dialect, read)} ${rest}`;
  return {
    fields: shape.columns.map((column) => (inferred.has(column) ? untypedField(column) : sourceField(dialect, column))),
    share: isWhole ? session.share?.bind(session, shape) : undefined,
    async *batches(partition) {
      if (read.length === 0) return;
      const part = partition && session.rangeOf?.(partition);
      const scan = isWhole ? await session.scan?.(dataset, read) : undefined;
      yield* numbered(
        read.map(({ field }) => field.name),
        scan ?? session.select(part ? `${sql} WHERE ${part.condition}` : sql, read),
        part?.firstRow,
      );
    },
  };
}
