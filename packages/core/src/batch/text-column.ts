import type { FieldType } from '../field.ts';
import { readShortNumber } from '../spelling/plain.ts';
import { parsePlain } from '../values/text.ts';
import type { Value } from '../values/value.ts';
import type { Column } from './column.ts';
import type { TextBuffer } from './text-buffer.ts';

/** `untyped` is text from a source with no types, such as CSV, which may spell anything. */
export type TextType = FieldType | 'untyped';

/** Where cells lie in a buffer: row r spans `bounds[first + r * step]` to the entry after it. */
export interface CellBounds {
  readonly bounds: Int32Array;
  readonly first: number;
  readonly step: number;
  readonly length: number;
}

/** Both bounds of a null cell. */
export const NULL_BOUND = -1;

const LOWER_T = 0x74;

/**
 * Cells as slices of unescaped UTF-8, so that they can travel from a reader to a writer without becoming strings.
 *
 * Typed cells are in plain form: numbers as in JSON (or NaN, Infinity, -Infinity), `true` and `false` in any case, ISO
 * dates and times with `T` or a space, JSON on one line, and base64. An empty slice is null in every type but text.
 */
export class TextColumn implements Column, CellBounds {
  readonly text: TextBuffer;
  readonly type: TextType;
  readonly bounds: Int32Array;
  readonly first: number;
  readonly step: number;
  readonly length: number;
  readonly original: Column | undefined;

  constructor(text: TextBuffer, cells: CellBounds, type: TextType, original?: Column) {
    this.text = text;
    this.type = type;
    this.bounds = cells.bounds;
    this.first = cells.first;
    this.step = cells.step;
    this.length = cells.length;
    this.original = original;
  }

  get holdsStrings(): boolean {
    return this.type === 'string' || this.type === 'untyped';
  }

  /** Its original, if that is these very cells under another type. */
  get twin(): TextColumn | undefined {
    const { original } = this;
    if (!(original instanceof TextColumn) || original.text !== this.text) return undefined;
    return original.bounds === this.bounds && original.first === this.first ? original : undefined;
  }

  /** The same cells, which the caller knows to be plain text of this type. */
  as(type: FieldType): TextColumn {
    return new TextColumn(this.text, this, type, this.original ?? this);
  }

  /** Every `stride`th cell from `row` on, without copying. */
  every(stride: number, row: number, length: number): TextColumn {
    const cells = { bounds: this.bounds, first: this.first + row * this.step, step: this.step * stride, length };
    return new TextColumn(this.text, cells, this.type);
  }

  /** A cell's text, whatever the type. */
  textAt(row: number): string | null {
    const at = this.first + row * this.step;
    const start = this.bounds[at];
    const end = this.bounds[at + 1];
    if (start === end) return start !== NULL_BOUND && this.holdsStrings ? '' : null;
    return this.text.decode(start, end);
  }

  get(row: number): Value {
    const text = this.textAt(row);
    return text === null || this.type === 'untyped' ? text : parsePlain(text, this.type);
  }

  values(): Value[] {
    const { type } = this;
    if (type === 'string' || type === 'untyped') return this.#strings();
    if (type === 'integer' || type === 'decimal' || type === 'float') return this.#numbers(type);
    return type === 'boolean' ? this.#booleans() : this.#parsed(type);
  }

  take(rows: ArrayLike<number>): TextColumn {
    const bounds = new Int32Array(rows.length * 2).fill(NULL_BOUND);
    for (let index = 0; index < rows.length; index++) {
      if (rows[index] < 0) continue;
      const at = this.first + rows[index] * this.step;
      bounds[index * 2] = this.bounds[at];
      bounds[index * 2 + 1] = this.bounds[at + 1];
    }
    const cells = { bounds, first: 0, step: 2, length: rows.length };
    const twin = this.twin && new TextColumn(this.text, cells, this.twin.type);
    return new TextColumn(this.text, cells, this.type, twin ?? this.original?.take(rows));
  }

  #strings(): Value[] {
    const { text, bounds, step, length } = this;
    const values = new Array<Value>(length);
    for (let row = 0, at = this.first; row < length; row++, at += step) {
      values[row] = bounds[at] === NULL_BOUND ? null : text.slice(bounds[at], bounds[at + 1]);
    }
    return values;
  }

  #numbers(type: FieldType): Value[] {
    const { text, bounds, step, length } = this;
    const values = new Array<Value>(length).fill(null);
    for (let row = 0, at = this.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end) continue;
      const number = readShortNumber(text.bytes, start, end);
      if (Number.isNaN(number)) values[row] = parsePlain(text.sliceAscii(start, end), type);
      else values[row] = type === 'integer' ? number + 0 : number;
    }
    return values;
  }

  #booleans(): Value[] {
    const { text, bounds, step, length } = this;
    const values = new Array<Value>(length);
    for (let row = 0, at = this.first; row < length; row++, at += step) {
      values[row] = bounds[at] === bounds[at + 1] ? null : (text.bytes[bounds[at]] | 0x20) === LOWER_T;
    }
    return values;
  }

  #parsed(type: FieldType): Value[] {
    const isAsWritten = type === 'date' || type === 'time';
    const { text, bounds, step, length } = this;
    const values = new Array<Value>(length);
    for (let row = 0, at = this.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end) values[row] = null;
      else if (isAsWritten) values[row] = text.sliceAscii(start, end);
      else values[row] = parsePlain(type === 'json' ? text.slice(start, end) : text.sliceAscii(start, end), type);
    }
    return values;
  }
}
