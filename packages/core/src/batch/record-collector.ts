import { DataError, DecantError } from '../errors.ts';
import { LIMITS, tooManyFields } from '../limits.ts';
import { acceptValue } from '../values/accept.ts';
import { isPlainObject, type Value } from '../values/value.ts';
import { counted } from '../wording.ts';
import { range, ValueColumn } from './column.ts';
import type { RawBatch } from './raw-batch.ts';

const MOST_ROWS = 4096;
const MOST_CELLS = 1 << 16;
const MOST_BYTES = 1 << 20;

function roughSizeOf(value: Value): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
  if (typeof value !== 'object' || value === null) return 8;
  return Object.values(value).reduce((sum: number, item: Value) => sum + roughSizeOf(item), 16);
}

/** Gathers records, or rows for known names, into batches. A key may first appear in any record. */
export class RecordCollector {
  readonly #declared: readonly string[] | undefined;
  readonly #names: string[];
  readonly #indexes: Map<string, number>;
  #columns: Value[][];
  #firstRow = 1;
  #rowCount = 0;
  #bytes = 0;

  constructor(names?: readonly string[]) {
    this.#declared = names;
    this.#names = [...(names ?? [])];
    this.#indexes = new Map(this.#names.map((name, index) => [name, index]));
    this.#columns = this.#names.map(() => []);
  }

  get isEmpty(): boolean {
    return this.#rowCount === 0;
  }

  get isUnused(): boolean {
    return this.isEmpty && this.#firstRow === 1;
  }

  /** Says whether there is now enough for a batch. An item that is refused leaves no trace. */
  add(item: unknown): boolean {
    if (typeof item !== 'object' || item === null) throw this.#badRow(`Expected a record, but got ${String(item)}.`);
    const keys = Array.isArray(item) ? this.#keysOfRow(item) : this.#keysOfRecord(item);
    const values: unknown[] = Array.isArray(item) ? [...item] : Object.values(item);
    for (let index = 0; index < keys.length; index++) values[index] = this.#accept(keys[index], values[index]);
    for (let index = 0; index < keys.length; index++) {
      // Records usually repeat one order of keys, which saves the look-up.
      const column = this.#columns[this.#names[index] === keys[index] ? index : this.#indexOf(keys[index])];
      while (column.length < this.#rowCount) column.push(null);
      column.push(values[index] as Value);
      this.#bytes += roughSizeOf(values[index] as Value);
    }
    const rows = ++this.#rowCount;
    return rows >= MOST_ROWS || rows * this.#names.length >= MOST_CELLS || this.#bytes >= MOST_BYTES;
  }

  /** Hands over what has been gathered, and starts afresh. */
  flush(): RawBatch {
    for (const column of this.#columns) while (column.length < this.#rowCount) column.push(null);
    const batch: RawBatch = {
      names: [...this.#names],
      columns: this.#columns.map((values) => new ValueColumn(values)),
      positions: range(this.#firstRow, this.#firstRow + this.#rowCount),
      origin: { unit: 'row' },
    };
    this.#columns = this.#names.map(() => []);
    this.#firstRow += this.#rowCount;
    this.#rowCount = 0;
    this.#bytes = 0;
    return batch;
  }

  /** A promise, a Map, or an instance with only getters has no keys of its own, and would become a row of nulls. */
  #keysOfRecord(record: object): string[] {
    const keys = Object.keys(record);
    if ((keys.length > 0 && !(record instanceof Promise)) || isPlainObject(record)) return keys;
    const hint = record instanceof Promise ? 'Await it first.' : 'Make a plain object of it first.';
    throw this.#badRow(`Expected a record, but got a ${(record as object).constructor.name}.`, hint);
  }

  #keysOfRow(row: readonly unknown[]): readonly string[] {
    const names = this.#declared;
    if (!names) throw this.#badRow('An array has no field names.', 'Give the fields option, or use records.');
    const isRecord = (item: unknown): boolean => isPlainObject(item) && names.every((name) => name in item);
    if (isRecord(row[0]) && row.every(isRecord))
      throw this.#badRow('Expected a row, but got an array of records.', 'Add them one at a time.');
    if (row.length === names.length) return names;
    throw this.#badRow(`The row has ${counted(row.length, 'value')} for ${counted(names.length, 'field')}.`);
  }

  #accept(field: string, value: unknown): Value {
    const row = this.#firstRow + this.#rowCount;
    if (this.#declared && !this.#indexes.has(field)) {
      throw new DataError('FIELD_MISMATCH', 'The record has a key that is not among the fields.', { row, field });
    }
    try {
      return acceptValue(value);
    } catch (error) {
      if (!(error instanceof DecantError)) throw error;
      const code = error instanceof DataError ? error.code : 'BAD_VALUE';
      throw new DataError(code, error.reason, { row, field, hint: error.hint });
    }
  }

  #indexOf(name: string): number {
    const known = this.#indexes.get(name);
    if (known !== undefined) return known;
    if (this.#names.length >= LIMITS.fields) throw tooManyFields({ row: this.#firstRow + this.#rowCount });
    this.#indexes.set(name, this.#names.length);
    this.#columns.push([]);
    return this.#names.push(name) - 1;
  }

  #badRow(reason: string, hint?: string): DataError {
    return new DataError('BAD_ROW', reason, { row: this.#firstRow + this.#rowCount, hint });
  }
}
