import {
  type BadCell,
  type Batch,
  type Column,
  comparableTime,
  DataError,
  DOUBLE_DIGITS,
  type Field,
  fractionDigitsOf,
  illFormedCells,
  isNumeric,
  isTemporal,
  parseNumeral,
  quote,
  type Stage,
  shortestSingle,
  type WriteRequest,
  withoutExponent,
} from '@decant/core';
import type { Knex } from 'knex';
import { plainTexts, rowsWhere } from '../columns/cells.ts';
import { badCellsAt } from '../columns/misfits.ts';
import { keyText } from '../load/faults.ts';
import { type Handle, openFile } from '../sqlite/file.ts';
import { misfits as sqliteMisfits } from '../sqlite/values.ts';
import { isSqlite } from './plain-catalog.ts';

const INTEGER_DIGITS = 18;
const DECIMAL_DIGITS = 38;
const FRACTION_DIGITS = 6;
const KEY_LENGTH = 255;

/** The most digits that a column's values have had. NaN and Infinity count as endless. */
interface Extent {
  whole: number;
  scale: number;
}

export type TextRow = (string | null)[];

function measure(extent: Extent, { type }: Field, text: string): void {
  if (isTemporal(type)) extent.scale = Math.max(extent.scale, fractionDigitsOf(text));
  if (!isNumeric(type)) return;
  const { point, digits } = parseNumeral(text) ?? { point: Number.POSITIVE_INFINITY, digits: '' };
  extent.whole = Math.max(extent.whole, point);
  extent.scale = Math.max(extent.scale, digits.length - point);
}

/** The rows that a column would round rather than refuse. */
function silentlyChanged(knex: Knex, field: Field, cells: Column): number[] {
  const { name, nativeType: type = '' } = field;
  if (isSqlite(knex)) return sqliteMisfits({ name, type, field }, cells);
  return type === 'real' ? rowsWhere(cells, (value) => !Object.is(shortestSingle(value as number), value)) : [];
}

/** Rows wait in a temporary SQLite database, which also finds repeated keys, so no connection is held meanwhile. */
export class PlainStage implements Stage {
  readonly request: WriteRequest;
  readonly fields: readonly Field[];
  readonly exists: boolean;
  readonly #knex: Knex;
  readonly #spool: Handle;
  readonly #extents: Extent[];
  #rowCount = 0;

  private constructor(knex: Knex, request: WriteRequest, fields: readonly Field[], exists: boolean, spool: Handle) {
    this.#knex = knex;
    this.request = request;
    this.fields = fields;
    this.exists = exists;
    this.#spool = spool;
    this.#extents = fields.map(() => ({ whole: 0, scale: 0 }));
  }

  static async open(knex: Knex, request: WriteRequest, fields: readonly Field[], exists: boolean): Promise<PlainStage> {
    // With no name, SQLite makes a file that goes when it is closed.
    const spool = await openFile('', { create: true });
    spool.exec('CREATE TABLE spool (n INTEGER PRIMARY KEY, key TEXT UNIQUE, cells TEXT); BEGIN');
    return new PlainStage(knex, request, fields, exists, spool);
  }

  check(batch: Batch): BadCell[] {
    const misfits = this.fields.flatMap((field, index) => {
      const { name, nativeType = '' } = field;
      const cells = batch.columns[index];
      const rows = this.exists ? silentlyChanged(this.#knex, field, cells) : [];
      return badCellsAt(rows, { name, type: nativeType, field }, cells, `does not fit a column of type ${nativeType}`);
    });
    return illFormedCells(batch).concat(misfits);
  }

  async write({ columns, length }: Batch): Promise<void> {
    const texts = this.fields.map((field, index) => plainTexts(columns[index], field));
    const insert = this.#spool.prepare('INSERT OR IGNORE INTO spool VALUES (?, ?, ?)');
    for (let row = 0; row < length; row++, this.#rowCount++) {
      const cells = texts.map((column) => column[row]);
      const key: string[] = [];
      for (const [index, field] of this.fields.entries()) {
        const text = cells[index];
        if (text === null) continue;
        measure(this.#extents[index], field, text);
        if (field.primaryKey)
          key.push(isTemporal(field.type) ? comparableTime(text, field.type) : String(columns[index].get(row)));
      }
      if (
        insert.run(this.#rowCount, key.length > 0 ? JSON.stringify(key) : null, JSON.stringify(cells)).changes === 0
      ) {
        throw new DataError(
          'CONSTRAINT_VIOLATED',
          `An earlier row has the same key, ${keyText(key)}.`,
          this.request.placeOfRow?.(this.#rowCount),
        );
      }
    }
  }

  rowsFrom(first: number, count: number): TextRow[] {
    const select = this.#spool.prepare<[number, number], string>(
      'SELECT cells FROM spool WHERE n >= ? ORDER BY n LIMIT ?',
    );
    return select
      .pluck()
      .all(first, count)
      .map((cells) => JSON.parse(cells));
  }

  /** Numbers go as their digits, which the database reads more exactly than any library. */
  binding(index: number, text: string | null): Knex.Value {
    const { type } = this.fields[index];
    if (text === null || this.#needsText(index)) return text;
    if (type === 'boolean') return text === 'true';
    if (type === 'float') return Number(text);
    return type === 'binary' ? Buffer.from(text, 'base64') : isNumeric(type) ? withoutExponent(text) : text;
  }

  /** Declares a new table, now that all its values are known. */
  define(table: Knex.CreateTableBuilder, key: readonly string[]): void {
    for (const [index, field] of this.fields.entries()) {
      const needsText = this.#needsText(index);
      if (needsText) {
        const message = `${quote(field.name)} is stored as text, because not every database has a ${field.type} type that holds its values.`;
        this.request.notify({ code: 'STORED_AS_TEXT', field: field.name, message });
      }
      const column = this.#column(table, needsText ? { ...field, type: 'string' } : field, this.#extents[index]);
      if (field.nullable === false) column.notNullable();
    }
    if (key.length > 0) table.primary([...key]);
  }

  close(): void {
    this.#spool.close();
  }

  #needsText(index: number): boolean {
    const { type } = this.fields[index];
    const { whole, scale } = this.#extents[index];
    if (this.exists) return false;
    if (type === 'integer') return whole > INTEGER_DIGITS;
    if (type === 'decimal') return whole + scale > (isSqlite(this.#knex) ? DOUBLE_DIGITS : DECIMAL_DIGITS);
    return type === 'float' ? !Number.isFinite(whole) : scale > FRACTION_DIGITS;
  }

  #column(
    table: Knex.CreateTableBuilder,
    { name, type, primaryKey }: Field,
    { whole, scale }: Extent,
  ): Knex.ColumnBuilder {
    switch (type) {
      case 'integer':
        return table.bigInteger(name);
      case 'decimal':
        return table.specificType(
          name,
          `decimal(${DECIMAL_DIGITS}, ${Math.max(scale, Math.min(10, DECIMAL_DIGITS - whole))})`,
        );
      case 'float':
        return table.specificType(name, 'double precision');
      case 'boolean':
        return table.boolean(name);
      case 'date':
        return table.date(name);
      case 'time':
        return table.specificType(name, 'time');
      case 'datetime':
      case 'timestamp':
        // To knex, SQLite has one type for both.
        if (isSqlite(this.#knex)) return table.specificType(name, type === 'timestamp' ? 'timestamptz' : type);
        return table.datetime(name, { useTz: type === 'timestamp', precision: FRACTION_DIGITS });
      case 'json':
        // SQLite's plain JSON would turn text into numbers.
        if (isSqlite(this.#knex)) return table.specificType(name, 'json text');
        return table.json(name);
      case 'binary':
        return table.binary(name);
      default:
        return primaryKey ? table.string(name, KEY_LENGTH) : table.text(name);
    }
  }
}
