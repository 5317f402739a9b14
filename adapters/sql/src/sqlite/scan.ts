// The library takes longer to hand a value over than SQLite to find it. So a whole table is read in runs of rows, with
// each column of a run as one JSON array, whose bytes become the cells.
import { setImmediate } from 'node:timers/promises';
import { type Column, isNumeric, isTemporal, publishSql, RunError } from '@decant/core';
import { booleansOf, checkIsUtf8, makeIso, PADDING, retyped } from '../columns/text-cells.ts';
import type { SqlColumn, SqlValue, TableColumn } from '../contracts.ts';
import { RowRuns, RUN_BYTES } from '../row-runs.ts';
import { doubleQuoted } from '../standard-sql.ts';
import { schemaEntry } from './catalog.ts';
import { EncodingCheck, isInUtf8 } from './encoding-check.ts';
import type { Fetcher } from './fetcher.ts';
import type { Handle } from './file.ts';
import { numberItems, textItems } from './json-cells.ts';
import { affinityOf } from './types.ts';
import { readerFor } from './values.ts';

const LEAST_ROWID = -(2n ** 63n);
const GREATEST_ROWID = 2n ** 63n - 1n;
/** A smaller table is read before a thread could start. */
const THREAD_FROM_SPANS = 6;
const THREAD_FROM_ROWS = 150_000n;
const MOST_SPANS_UNDER_WAY = 4;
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
  /** The place of its first row in the table. */
  readonly firstRow: number;
}

type Taking = () => Promise<Column[]>;

function namesIn(columns: readonly SqlColumn[]): string {
  return columns.map(({ name }) => doubleQuoted(name)).join(', ');
}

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

/** Nothing for a view, or for a table whose rows can't be asked for by number. */
function sourceOf(handle: Handle, dataset: string): Source | undefined {
  const table = schemaEntry(handle, dataset)?.name;
  if (table === undefined || !isInUtf8(handle) || schemaEntry(handle, 'dbstat')) return undefined;
  // Of the three names for a row's number, one that no column has.
  const sql = `SELECT value FROM json_each('["rowid", "_rowid_", "oid"]'), pragma_table_list(@table) t
    WHERE t.schema = 'main' AND t.type = 'table' AND NOT t.wr
      AND value NOT IN (SELECT lower(name) FROM pragma_table_xinfo(@table, 'main'))`;
  const rowid = handle.prepare<[object], string>(sql).pluck().get({ table });
  return rowid === undefined ? undefined : { table, rowid, from: `FROM main.${doubleQuoted(table)} NOT INDEXED` };
}

/** A generated value may be marked as JSON, and would then be nested in the array. */
function isPackable({ field: { type }, isInferred, isGenerated }: TableColumn): boolean {
  return !isInferred && !isGenerated && type !== 'json' && type !== 'binary';
}

function arrayOf({ name, type, field }: SqlColumn): string {
  const cell = doubleQuoted(name);
  // Up to SQLite 3.53.0, the JSON functions round a double to 15 digits.
  const holdsNumbers = affinityOf(type) !== 'TEXT' && isNumeric(field.type);
  return holdsNumbers ? `'[' || group_concat(ifnull(${cell}, 'null')) || ']'` : `json_group_array(${cell})`;
}

/** The library may have been built on an older SQLite than its own, which rounds any double that it makes text of. */
function keepsDigits(handle: Handle): boolean {
  return Number(handle.prepare('SELECT CAST(0.1 + 0.2 AS TEXT)').pluck().get()) === 0.1 + 0.2;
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
  let [first, firstRow] = [LEAST_ROWID, 1];
  for (const length of runLengths(handle, table, width)) {
    const last = rowidAt.get(first, length - 1);
    if (last === undefined) throw damaged();
    yield { first, last, length, firstRow };
    if (last === GREATEST_ROWID) return;
    [first, firstRow] = [last + 1n, firstRow + length];
  }
  if (rowidAt.get(first, 0) !== undefined) throw damaged();
}

/** Makes the function that asks for a span, which gives the function that takes it. */
function packedReader(
  fetcher: Fetcher,
  { from, rowid }: Source,
  columns: readonly SqlColumn[],
): (span: Span) => Taking {
  const arrays = columns.map((column) => `CAST(${arrayOf(column)} || '${PADDING}' AS BLOB)`);
  const sql = `SELECT ${arrays.join(', ')} ${from} WHERE ${rowid} BETWEEN ? AND ? HAVING count(*) = ?`;
  return ({ first, last, length, firstRow }) => {
    const take = fetcher.order(sql, [first, last, length]);
    return async () => {
      const found = (await take()) as Uint8Array[] | undefined;
      if (!found) throw damaged();
      return found.map(({ buffer, byteOffset, byteLength }, index) =>
        unpacked(columns[index], Buffer.from(buffer, byteOffset, byteLength), length, firstRow),
      );
    };
  };
}

function looseReader(handle: Handle, { from, rowid }: Source, columns: readonly SqlColumn[]): (span: Span) => Column[] {
  const sql = `SELECT ${namesIn(columns)} ${from}`;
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

/** The thread has SQLite make the arrays of a few spans ahead. */
async function* runsOf(
  handle: Handle,
  fetcher: Fetcher,
  source: Source,
  columns: readonly TableColumn[],
): AsyncGenerator<Column[]> {
  const packed = columns.filter(isPackable);
  const loose = columns.filter((column) => !isPackable(column));
  const order = packedReader(fetcher, source, packed);
  const readLoose = loose.length > 0 ? looseReader(handle, source, loose) : () => [];
  const asRead = [...packed, ...loose];
  const places = columns.map((column) => asRead.indexOf(column));
  const underWay: Taking[] = [];
  let spanCount = 0;
  publishSql('SQLite', `SELECT ${namesIn(columns)} ${source.from}`);
  for (const span of spansOf(handle, source, columns.length)) {
    if (++spanCount === THREAD_FROM_SPANS) fetcher.start();
    const takePacked = order(span);
    underWay.push(async () => {
      // Lets in the thread's word that it is ready.
      await setImmediate();
      const cells = [...(await takePacked()), ...readLoose(span)];
      return places.map((place) => cells[place]);
    });
    if (underWay.length === MOST_SPANS_UNDER_WAY) yield underWay.splice(0, 1)[0]();
  }
  for (const take of underWay) yield take();
}

/** Every row of a table whose values are known to conform. Nothing if that would be no faster than a SELECT. */
export function scanOf(
  handle: Handle,
  fetcher: Fetcher,
  dataset: string,
  columns: readonly TableColumn[],
): AsyncGenerator<Column[]> | undefined {
  const source = columns.some(isPackable) && keepsDigits(handle) ? sourceOf(handle, dataset) : undefined;
  return source && runsOf(handle, fetcher, source, columns);
}

/** The row that an aggregate gives for each half of a large table, on two threads. `select` makes it for a source. */
export async function aggregateHalves(
  handle: Handle,
  fetcher: Fetcher,
  dataset: string,
  select: (from: string) => string,
): Promise<SqlValue[][] | undefined> {
  const source = sourceOf(handle, dataset);
  if (!source) return undefined;
  const { from, rowid } = source;
  const ends = handle.prepare<[], bigint[]>(
    `SELECT coalesce((SELECT min(${rowid}) ${from}), 0), coalesce((SELECT max(${rowid}) ${from}), 0)`,
  );
  const [first, last] = ends.raw().safeIntegers().all()[0];
  if (last - first < THREAD_FROM_ROWS || !fetcher.start()) return undefined;
  const sql = select(`(SELECT * ${from} WHERE ${rowid} BETWEEN ? AND ?) t`);
  // The thread has yet to start, so it gets less.
  const middle = first + ((last - first) * 9n) / 16n;
  const takeLater = fetcher.order(sql, [middle + 1n, last], true);
  return [(await fetcher.order(sql, [first, middle], false)()) ?? [], (await takeLater()) ?? []];
}
