import {
  type BadCell,
  ByteWriter,
  type Column,
  comparableTime,
  type Field,
  type FieldType,
  isNumeric,
  NULL_BOUND,
  packText,
  parseJson,
  quote,
  scanTimeText,
  stringifyJson,
  TextColumn,
  textOf,
  type Value,
} from '@decant/core';
import { rawString } from '../bson/build.ts';
import { BsonColumn } from '../bson/column.ts';
import { ABSENT, BSON, isNull, isNumber, type RawValue, valueEnd } from '../bson/elements.ts';
import { putJson } from '../bson/from-json.ts';
import { MISFIT, PUTS, type Put, putString } from '../bson/from-text.ts';
import { textOfRaw } from '../bson/to-text.ts';
import type { Finding } from '../read/finding.ts';

/** Writes one row's value, and gives its BSON type, `ABSENT` or `MISFIT`. */
export type CellWriter = (writer: ByteWriter, row: number) => number;

/** How a collection stores a field already. */
type Custom = Pick<Finding, 'kinds' | 'isText'>;

const USUAL_PUTS: Partial<Record<FieldType, Put>> = {
  string: PUTS.string,
  time: PUTS.string,
  integer: PUTS.integer,
  decimal: PUTS.decimal,
  float: PUTS.float,
  boolean: PUTS.bool,
  date: PUTS.date,
  datetime: PUTS.date,
  timestamp: PUTS.date,
};

const DATE_LIMIT = 'a BSON date holds whole milliseconds';
const LIMIT_OF: Partial<Record<FieldType, string>> = {
  integer: 'a BSON integer holds 64 bits',
  decimal: 'a Decimal128 holds 34 digits',
  date: DATE_LIMIT,
  datetime: DATE_LIMIT,
  timestamp: DATE_LIMIT,
  json: 'BSON holds numbers of 34 digits, 100 levels and keys without NUL',
};

/** The type that a collection has for a field already, which its validator, its queries and its keys rely on. */
function customaryPut(type: FieldType, { kinds }: Custom): Put | undefined {
  if (type === 'string' || type === 'json') {
    if (kinds.includes('string')) return undefined;
    return kinds.includes('objectId') ? PUTS.objectId : kinds.includes('uuid') ? PUTS.uuid : undefined;
  }
  if (!isNumeric(type)) return undefined;
  if (kinds.includes('decimal')) return PUTS.decimal;
  if (kinds.includes('double')) return type === 'float' ? undefined : PUTS.double;
  return type === 'integer' && String(kinds) === 'long' ? PUTS.long : undefined;
}

/** One spelling for equal times, so that they are equal as keys. */
function canonical(text: string, type: FieldType): string {
  if (type !== 'datetime' && type !== 'timestamp') return text;
  const inUtc = comparableTime(text, type) + (type === 'timestamp' ? 'Z' : '');
  return scanTimeText(inUtc) < 0 ? text : inUtc;
}

function textColumnOf(column: Column, type: FieldType): TextColumn {
  if (column instanceof TextColumn) return column;
  const texts = column.values().map((value) => (value === null ? null : textOf(value)));
  return packText(texts, type);
}

/** How the values of one field are stored. */
export class StoredField {
  readonly field: Field;
  /** The keys that lead to it in a document. */
  readonly path: readonly string[];
  /** Its values are strings that spell the field's type. Once true, it stays so. */
  isText: boolean;
  readonly #customary: Put | undefined;
  #passesBson = false;

  constructor(field: Field, path: readonly string[], custom: Custom = { kinds: [], isText: false }) {
    this.field = field;
    this.path = path;
    this.isText = custom.isText && field.type !== 'time';
    this.#customary = customaryPut(field.type, custom);
  }

  /** What keeps BSON from holding every value of its type, if anything does. */
  get limit(): string | undefined {
    return LIMIT_OF[this.field.type];
  }

  writerFor(column: Column): CellWriter {
    const { original } = column;
    if (!(original instanceof BsonColumn)) return this.#valueWriter(column);
    const { bytes, types, starts } = original.cells;
    const { type, isText } = original.provenance;
    if (this.isText || isText || type !== this.field.type) {
      const write = this.#valueWriter(column);
      return (writer, row) => (types[row] === ABSENT ? ABSENT : write(writer, row));
    }
    this.#passesBson = true;
    // A schema's missing values make nulls of cells that had a value.
    const isNulled = (row: number): boolean =>
      column instanceof TextColumn
        ? column.bounds[column.first + row * column.step] === NULL_BOUND
        : column.get(row) === null;
    return (writer, row) => {
      if (isNull(types[row])) return types[row];
      if (isNulled(row)) return BSON.null;
      writer.put(bytes, starts[row], valueEnd(types[row], bytes, starts[row]));
      return types[row];
    };
  }

  /** The cells that only text could hold. */
  misfitsIn(column: Column): BadCell[] {
    if (this.isText || !this.limit) return [];
    const write = this.writerFor(column);
    const scratch = new ByteWriter();
    const cells: BadCell[] = [];
    for (let row = 0; row < column.length; row++) {
      scratch.length = 0;
      if (write(scratch, row) !== MISFIT) continue;
      const value = textOf(column.get(row) ?? '');
      const reason = `${quote(value)} doesn't fit, since ${this.limit}.`;
      cells.push({ row, field: this.field.name, value, reason, hint: 'With --evolve, the whole field becomes text.' });
    }
    return cells;
  }

  /** A value that was stored before the field became text, as it would be stored now. */
  asText(value: RawValue): RawValue {
    const { type } = this.field;
    const isOwn =
      type === 'json' ? !isNull(value.type) : isNumeric(type) ? isNumber(value.type) : value.type === BSON.date;
    return isOwn ? rawString(canonical(textOfRaw(value, type), type)) : value;
  }

  /**
   * Whether an incoming value is what the stored one reads as. The stored one is then the better to keep: a file has
   * no way to say that a string inside it was an ObjectId or a date.
   */
  readsTheSame(incoming: RawValue, stored: RawValue): boolean {
    if (incoming.type === stored.type && incoming.bytes.equals(stored.bytes)) return true;
    if (this.#passesBson || this.isText || (this.field.type !== 'json' && !isNumber(incoming.type))) return false;
    const read = (value: RawValue): string => stringifyJson(parseJson(textOfRaw(value, 'json')));
    return read(incoming) === read(stored);
  }

  #valueWriter(column: Column): CellWriter {
    if (this.isText) return this.#textWriter(column);
    const usual = USUAL_PUTS[this.field.type];
    return usual ? this.#scalarWriter(textColumnOf(column, this.field.type), usual) : this.#anyWriter(column.values());
  }

  #textWriter(column: Column): CellWriter {
    const { type } = this.field;
    // Through its text, a number keeps its trailing zeros.
    const isDigits = column instanceof TextColumn && isNumeric(type);
    const values = isDigits ? column.as('string').values() : column.values();
    return (writer, row) => {
      const value = values[row];
      if (value === null || (isDigits && value === '')) return BSON.null;
      return putString(writer, type === 'json' ? stringifyJson(value) : canonical(textOf(value), type));
    };
  }

  #scalarWriter({ text: { bytes }, bounds, first, step }: TextColumn, usual: Put): CellWriter {
    const customary = this.#customary;
    const isString = this.field.type === 'string';
    return (writer, row) => {
      const start = bounds[first + row * step];
      const end = bounds[first + row * step + 1];
      if (start === end && (start === NULL_BOUND || !isString)) return BSON.null;
      const stored = customary ? customary(writer, bytes, start, end) : MISFIT;
      return stored === MISFIT ? usual(writer, bytes, start, end) : stored;
    };
  }

  #anyWriter(values: readonly Value[]): CellWriter {
    const customary = this.#customary;
    return (writer, row) => {
      const value = values[row];
      const text = customary && typeof value === 'string' && Buffer.from(value);
      const stored = text ? customary(writer, text, 0, text.length) : MISFIT;
      return stored === MISFIT ? putJson(writer, value) : stored;
    };
  }
}
