// The library takes longer to hand a value over than SQLite to find it. So a whole table is read in runs of rows, with
// each column of a run as one JSON array, whose bytes become the cells.
import { type Column, isNumeric, isTemporal, ValueColumn } from '@decant/core';
import { booleansOf, checkIsUtf8, makeIso, PADDING, retyped } from '../columns/text-cells.ts';
import type { SqlColumn, SqlValue } from '../contracts.ts';
import { RUN_BYTES } from '../row-runs.ts';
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

function isPackable({ field: { type }, isInferred }: SqlColumn): boolean {
  return !isInferred && type !== 'json' && type !== 'binary';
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

function* runsOf(handle: Handle, table: string, rowid: string, columns: readonly SqlColumn[]): Generator<Column[]> {
  const from = `FROM main.${doubleQuoted(table)} NOT INDEXED`;
  const selectFor = (items: readonly string[]) =>
    items.length > 0
      ? handle.prepare<bigint[], SqlValue[]>(`SELECT ${items.join(', ')} ${from} WHERE ${rowid} BETWEEN ? AND ?`)
      : undefined;
  const packed = columns.filter(isPackable);
  const loose = columns.filter((column) => !isPackable(column));
  const looseNames = loose.map(({ name }) => doubleQuoted(name));
  const arrays = selectFor(
    packed.map(({ name }) => `CAST(json_group_array(${doubleQuoted(name)}) || '${PADDING}' AS BLOB)`),
  )?.raw();
  const values = selectFor(looseNames)?.raw().safeIntegers();
  const encoding = new EncodingCheck(handle, `SELECT ${looseNames.join(', ')} ${from}`, [], loose);
  const rowidAt = handle
    .prepare<[bigint, number], bigint>(`SELECT ${rowid} ${from} WHERE ${rowid} >= ? ORDER BY 1 LIMIT 1 OFFSET ?`)
    .pluck()
    .safeIntegers();
  let [first, firstRow] = [LEAST_ROWID, 1];
  for (const length of runLengths(handle, table, columns.length)) {
    const last = rowidAt.get(first, length - 1) ?? GREATEST_ROWID;
    const packedCells = (arrays?.get(first, last) ?? []).map((array, index) =>
      unpacked(packed[index], array as Buffer, length, firstRow),
    );
    const rows = values?.all(first, last) ?? [];
    const looseCells = encoding.checked(
      loose.map(readerFor).map((read, index) => {
        return new ValueColumn(rows.map(({ [index]: stored }) => (stored === null ? null : read(stored))));
      }),
    );
    const [nextPacked, nextLoose] = [packedCells.values(), looseCells.values()];
    yield columns.map((column) => (isPackable(column) ? nextPacked : nextLoose).next().value as Column);
    [first, firstRow] = [last + 1n, firstRow + length];
  }
}

/** Every row of a table whose values are known to conform. Nothing for a view, or a table that has no row numbers. */
export function scanOf(
  handle: Handle,
  dataset: string,
  columns: readonly SqlColumn[],
): Generator<Column[]> | undefined {
  const table = schemaEntry(handle, dataset)?.name;
  const rowid = table === undefined ? undefined : rowidOf(handle, table);
  return table === undefined || rowid === undefined ? undefined : runsOf(handle, table, rowid, columns);
}
