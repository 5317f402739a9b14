// The library takes longer to hand a value over than SQLite to find it. So a whole table is read in runs of rows, with
// each column of a run as one JSON array, whose bytes become the cells.
import { type Column, isNumeric, isTemporal, publishSql, RunError } from '@decant/core';
import { booleansOf, checkIsUtf8, makeIso, PADDING, retyped } from '../columns/text-cells.ts';
import type { SqlColumn, SqlValue, TableColumn } from '../contracts.ts';
import { RowRuns, RUN_BYTES } from '../row-runs.ts';
import { doubleQuoted } from '../standard-sql.ts';
import { schemaEntry } from './catalog.ts';
import { EncodingCheck, isInUtf8 } from './encoding-check.ts';
import type { Handle } from './file.ts';
import { numberItems, textItems } from './json-cells.ts';
import { affinityOf } from './types.ts';
import { readerFor } from './values.ts';

const LEAST_ROWID = -(2n ** 63n);
const GREATEST_ROWID = 2n ** 63n - 1n;
/** The two bounds of a cell. */
const CELL_BYTES = 8;

interface Source {
  readonly table: string;
  readonly from: string;
  readonly rowid: string;
}

interface Span {
  readonly first: bigint;
  readonly last: bigint;
  readonly length: number;
}

/** `firstRow` is the place of the span's first row in the table. */
type SpanReader = (span: Span, firstRow: number) => Column[];

/** How many rows each run has. The sizes of the table's pages tell, without any row being read. */
function* runLengths(handle: Handle, table: string, width: number): Generator<number> {
  const pages = handle.prepare<[string], [number, number]>(
    `SELECT ncell, payload FROM dbstat WHERE name = ? AND pagetype <> 'internal'`,
  );
  let [rows, bytes] = [0, 0];
  for (const [count, size] of pages.raw().iterate(table)) {
    // The pages that a long row overflows into come after its own, and have no rows.
    if (count > 0 && bytes >= 2 * RUN_BYTES) {
      yield rows;
      [rows, bytes] = [0, 0];
    }
    rows += count;
    bytes += size + count * width * CELL_BYTES;
  }
  if (rows > 0) yield rows;
}

/** Of the three names for a row's number, one that no column has. Nothing if the table can't be read by it. */
function rowidOf(handle: Handle, table: string): string | undefined {
  if (!isInUtf8(handle) || schemaEntry(handle, 'dbstat')) return undefined;
  const sql = `SELECT value FROM json_each('["rowid", "_rowid_", "oid"]'), pragma_table_list(@table) t
    WHERE t.schema = 'main' AND t.type = 'table' AND NOT t.wr
      AND value NOT IN (SELECT lower(name) FROM pragma_table_xinfo(@table, 'main'))`;
  return handle.prepare<[object], string>(sql).pluck().get({ table });
}

/** A generated value may be marked as JSON, and would then be nested in the array. */
function isPackable({ field: { type }, isInferred, isGenerated }: TableColumn): boolean {
  return !isInferred && !isGenerated && type !== 'json' && type !== 'binary';
}

function unpacked({ type: declared, field }: SqlColumn, array: Buffer, length: number, firstRow: number): Column {
  const { type } = field;
  const isText = affinityOf(declared) === 'TEXT';
  if (!isText && type === 'boolean') return booleansOf(numberItems(array, length), '1');
  if (!isText && isNumeric(type)) return retyped(numberItems(array, length), type);
  const cells = textItems(array, length);
  checkIsUtf8(cells, field.name, firstRow);
  // The core converts text, and names the row of any that is not of the field's type.
  return !isText && isTemporal(type) && makeIso(cells) ? retyped(cells, type) : cells;
}

function damaged(): RunError {
  return new RunError('STORE_FAILED', "The table's pages and its rows don't agree, so the file is damaged.", {
    hint: 'Run PRAGMA integrity_check on it.',
  });
}

/** The first and the last row number of each run. */
function* spansOf(handle: Handle, { table, from, rowid }: Source, width: number): Generator<Span> {
  const rowidAt = handle
    .prepare<[bigint, number], bigint>(`SELECT ${rowid} ${from} WHERE ${rowid} >= ? ORDER BY 1 LIMIT 1 OFFSET ?`)
    .pluck()
    .safeIntegers();
  let first = LEAST_ROWID;
  for (const length of runLengths(handle, table, width)) {
    const last = rowidAt.get(first, length - 1);
    if (last === undefined) throw damaged();
    yield { first, last, length };
    if (last === GREATEST_ROWID) return;
    first = last + 1n;
  }
  if (rowidAt.get(first, 0) !== undefined) throw damaged();
}

function packedReader(handle: Handle, { from, rowid }: Source, columns: readonly SqlColumn[]): SpanReader {
  const arrays = columns.map(({ name }) => `CAST(json_group_array(${doubleQuoted(name)}) || '${PADDING}' AS BLOB)`);
  const sql = `SELECT ${arrays.join(', ')} ${from} WHERE ${rowid} BETWEEN ? AND ? HAVING count(*) = ?`;
  const statement = handle.prepare<[bigint, bigint, number], Buffer[]>(sql).raw();
  return ({ first, last, length }, firstRow) => {
    const found = statement.get(first, last, length);
    if (!found) throw damaged();
    return found.map((array, index) => unpacked(columns[index], array, length, firstRow));
  };
}

function looseReader(handle: Handle, { from, rowid }: Source, columns: readonly SqlColumn[]): SpanReader {
  const sql = `SELECT ${columns.map(({ name }) => doubleQuoted(name)).join(', ')} ${from}`;
  const statement = handle.prepare<bigint[], SqlValue[]>(`${sql} WHERE ${rowid} BETWEEN ? AND ?`).raw().safeIntegers();
  const runs = new RowRuns<SqlValue>(columns.map(readerFor));
  const encoding = new EncodingCheck(handle, sql, [], columns);
  return ({ first, last, length }) => {
    const rows = statement.all(first, last);
    if (rows.length !== length) throw damaged();
    for (const row of rows) runs.add(row);
    return encoding.checked(runs.take());
  };
}

function* runsOf(handle: Handle, source: Source, columns: readonly TableColumn[]): Generator<Column[]> {
  const packed = columns.filter(isPackable);
  const loose = columns.filter((column) => !isPackable(column));
  const readers = [
    ...(packed.length > 0 ? [packedReader(handle, source, packed)] : []),
    ...(loose.length > 0 ? [looseReader(handle, source, loose)] : []),
  ];
  const asRead = [...packed, ...loose];
  const places = columns.map((column) => asRead.indexOf(column));
  publishSql('SQLite', `SELECT ${columns.map(({ name }) => doubleQuoted(name)).join(', ')} ${source.from}`);
  let firstRow = 1;
  for (const span of spansOf(handle, source, columns.length)) {
    const cells = readers.flatMap((read) => read(span, firstRow));
    yield places.map((place) => cells[place]);
    firstRow += span.length;
  }
}

/** Every row of a table whose values are known to conform. Nothing for a view, or a table that has no row numbers. */
export function scanOf(
  handle: Handle,
  dataset: string,
  columns: readonly TableColumn[],
): Generator<Column[]> | undefined {
  const table = schemaEntry(handle, dataset)?.name;
  const rowid = table === undefined ? undefined : rowidOf(handle, table);
  if (table === undefined || rowid === undefined) return undefined;
  return runsOf(handle, { table, rowid, from: `FROM main.${doubleQuoted(table)} NOT INDEXED` }, columns);
}
