import {
  type Column,
  type Field,
  type FieldType,
  indexOfField,
  NULL_BOUND,
  namesOf,
  readShortNumber,
  TextColumn,
  type Value,
} from '@decant/core';
import { type Span, SpanWriter } from '../spill/span.ts';
import { invert, writeBoolean, writeDouble, writeUtf8, writeValue } from './key-bytes.ts';

export interface KeyField {
  readonly field: string;
  readonly isDescending?: boolean;
  readonly hasNullsFirst?: boolean;
  /** Applied to text before it is compared. */
  readonly fold?: (text: string) => string;
}

const [POINT, ZERO, UPPER_T, UPPER_Z, LOWER_T] = Buffer.from('.0TZt');
const DATE_LENGTH = 10;
const CLOCK_LENGTH = 8;

/** Writes what `comparableTime` gives, for a time that has its seconds and no offset. Says whether it is one. */
function writePlainTime(out: SpanWriter, { text, type }: TextColumn, start: number, end: number): boolean {
  const { bytes } = text;
  if (type === 'timestamp' && bytes[end - 1] !== UPPER_Z) return false;
  const secondsEnd = start + CLOCK_LENGTH + (type === 'time' ? 0 : DATE_LENGTH + 1);
  let last = type === 'timestamp' ? end - 1 : end;
  if (last < secondsEnd) return false;
  while (last > secondsEnd && (bytes[last - 1] === ZERO || bytes[last - 1] === POINT)) last--;
  const joint = out.length + 1 + DATE_LENGTH;
  writeUtf8(out, text.view, start, last);
  if (type !== 'time') out.bytes[joint] = UPPER_T + 1;
  return true;
}

/** Writes a key straight from a cell's bytes, where that is easy. Says whether it did. */
function writePlain(out: SpanWriter, column: TextColumn, start: number, end: number): boolean {
  switch (column.type) {
    case 'string':
    case 'date':
      writeUtf8(out, column.text.view, start, end);
      return true;
    case 'integer':
    case 'decimal':
    case 'float': {
      const number = readShortNumber(column.text.bytes, start, end);
      if (Number.isNaN(number)) return false;
      writeDouble(out, number);
      return true;
    }
    case 'boolean':
      writeBoolean(out, (column.text.bytes[start] | 0x20) === LOWER_T);
      return true;
    case 'time':
    case 'datetime':
    case 'timestamp':
      return writePlainTime(out, column, start, end);
    default:
      return false;
  }
}

class KeyPart {
  readonly #index: number;
  readonly #type: FieldType;
  readonly #isDescending: boolean;
  readonly #nullByte: number;
  readonly #fold: KeyField['fold'];
  #text: TextColumn | undefined;
  #values: readonly Value[] = [];

  constructor(fields: readonly Field[], { field, isDescending = false, hasNullsFirst, fold }: KeyField) {
    this.#index = indexOfField(namesOf(fields), field);
    this.#type = fields[this.#index].type;
    this.#isDescending = isDescending;
    this.#nullByte = hasNullsFirst ? 0 : 0xff;
    this.#fold = this.#type === 'string' || this.#type === 'json' ? fold : undefined;
  }

  load(columns: readonly Column[]): void {
    const column = columns[this.#index];
    const fold = this.#fold;
    this.#text = column instanceof TextColumn && !fold ? column : undefined;
    this.#values = this.#text ? [] : column.values();
    if (fold) this.#values = this.#values.map((value) => (typeof value === 'string' ? fold(value) : value));
  }

  /** Says whether the cell has a value. */
  write(out: SpanWriter, row: number): boolean {
    const start = out.length;
    const hasValue = this.#writeUnlessNull(out, row);
    if (!hasValue) out.byte(this.#nullByte);
    else if (this.#isDescending) invert(out, start);
    return hasValue;
  }

  #writeUnlessNull(out: SpanWriter, row: number): boolean {
    const column = this.#text;
    if (column) {
      const at = column.first + row * column.step;
      const start = column.bounds[at];
      const end = column.bounds[at + 1];
      if (start === NULL_BOUND) return false;
      if (start < end && writePlain(out, column, start, end)) return true;
    }
    const value = column ? column.get(row) : this.#values[row];
    if (value !== null) writeValue(out, value, this.#type);
    return value !== null;
  }
}

/** The keys of one batch's rows after another's. */
export class Keys {
  /** Of the key that was last given. */
  hasNull = false;
  readonly #parts: KeyPart[];
  readonly #key = new SpanWriter();

  constructor(fields: readonly Field[], by: readonly (string | KeyField)[]) {
    this.#parts = by.map((part) => new KeyPart(fields, typeof part === 'string' ? { field: part } : part));
  }

  load(columns: readonly Column[]): void {
    for (const part of this.#parts) part.load(columns);
  }

  at(row: number): Span {
    const key = this.#key.clear();
    this.hasNull = false;
    for (const part of this.#parts) if (!part.write(key, row)) this.hasNull = true;
    return key.span();
  }
}
