import {
  type Column,
  type Field,
  type FieldType,
  NULL_BOUND,
  packText,
  TextBuffer,
  TextColumn,
  textOf,
  type Value,
  ValueColumn,
} from '@decant/core';
import { type Span, SpanWriter } from '../spill/span.ts';
import { AS_WRITTEN, CELL, KIND_MASK, LONG, RESPELT, readCell, UNTYPED } from './cells.ts';

const MOST_ROWS = 4096;
const MOST_BYTES = 256 << 10;
/** What a `TextBuffer` needs after its last cell. */
const SPARE_BYTES = 4;

/** Where one column's cells lie in a buffer of rows. */
class Cells {
  readonly #tags: Uint8Array;
  readonly #bounds: Int32Array;
  /** Where the source's text lies, if any cell's is not its own. */
  #spellings: Int32Array | undefined;
  #anyTag = 0;
  #hasUnspelt = false;

  constructor(length: number) {
    this.#tags = new Uint8Array(length);
    this.#bounds = new Int32Array(length * 2);
  }

  /** Notes the cell that starts `at`, and gives where the next one does. */
  scan(text: TextBuffer, at: number, row: number): number {
    const tag = text.bytes[at];
    this.#tags[row] = tag;
    this.#anyTag |= tag;
    if (tag !== CELL.null && !(tag & (AS_WRITTEN | RESPELT))) this.#hasUnspelt = true;
    if (tag & RESPELT) this.#spellings ??= this.#bounds.slice();
    const end = locate(text, at, this.#bounds, row);
    return this.#spellings ? locate(text, tag & RESPELT ? end : at, this.#spellings, row) : end;
  }

  column(text: TextBuffer, type: FieldType): Column {
    const bounds = this.#bounds;
    const { length } = this.#tags;
    const original = this.#original(text, type);
    if ((this.#anyTag & KIND_MASK) <= CELL.plain) {
      return new TextColumn(text, { bounds, first: 0, step: 2, length }, type, original);
    }
    return new ValueColumn(this.#values(text, type), original);
  }

  #values(text: TextBuffer, type: FieldType): Value[] {
    const values = new Array<Value>(this.#tags.length);
    for (let row = 0; row < values.length; row++) {
      values[row] = readCell(text, this.#tags[row], this.#bounds[row * 2], this.#bounds[row * 2 + 1], type);
    }
    return values;
  }

  #original(text: TextBuffer, type: FieldType): Column | undefined {
    if (!(this.#anyTag & (AS_WRITTEN | RESPELT))) return undefined;
    const cells = { bounds: this.#spellings ?? this.#bounds, first: 0, step: 2, length: this.#tags.length };
    const spelt = new TextColumn(text, cells, this.#anyTag & UNTYPED ? 'untyped' : 'string');
    if (!this.#hasUnspelt) return spelt;
    // Rows from a source of text lie among others, which are given their plain spelling.
    const texts = this.#values(text, type).map((value, row) =>
      this.#tags[row] & (AS_WRITTEN | RESPELT) ? spelt.textAt(row) : value === null ? null : textOf(value),
    );
    return texts.every((cell) => cell?.isWellFormed() ?? true) ? packText(texts, 'string') : new ValueColumn(texts);
  }
}

function locate({ bytes, view }: TextBuffer, at: number, bounds: Int32Array, row: number): number {
  const isLong = bytes[at + 1] === LONG;
  const start = at + (isLong ? 6 : 2);
  const end = start + (isLong ? view.getInt32(at + 2, true) : bytes[at + 1]);
  const isNull = (bytes[at] & KIND_MASK) === CELL.null;
  bounds[row * 2] = isNull ? NULL_BOUND : start;
  bounds[row * 2 + 1] = isNull ? NULL_BOUND : end;
  return end;
}

/** Turns rows of encoded cells back into columns, a batch's worth at a time. */
export class ColumnBuilder {
  length = 0;
  readonly #fields: readonly Field[];
  readonly #rows = new SpanWriter();

  constructor(fields: readonly Field[]) {
    this.#fields = fields;
  }

  /** Says whether there is now enough for a batch. */
  add(row: Span): boolean {
    this.#rows.append(row);
    return ++this.length >= MOST_ROWS || this.#rows.length >= MOST_BYTES;
  }

  take(): Column[] {
    const text = new TextBuffer(Buffer.from(this.#rows.bytes.subarray(0, this.#rows.length + SPARE_BYTES)));
    const columns = this.#fields.map(() => new Cells(this.length));
    for (let row = 0, at = 0; row < this.length; row++) {
      for (const cells of columns) at = cells.scan(text, at, row);
    }
    this.#rows.clear();
    this.length = 0;
    return columns.map((cells, index) => cells.column(text, this.#fields[index].type));
  }
}
