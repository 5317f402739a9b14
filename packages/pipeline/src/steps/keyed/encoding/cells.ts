// A cell as bytes: a tag, a length, and its content. A row is its cells, one after another.
import {
  type Column,
  Decimal,
  type FieldType,
  NULL_BOUND,
  parseJson,
  parsePlain,
  spoolJson,
  type TextBuffer,
  TextColumn,
  type Value,
} from '@decant/core';
import type { SpanWriter } from '../spill/span.ts';

/** The low bits of a tag. `plain` is the text of a `TextColumn`; the rest come from columns of values. */
export const CELL = { null: 0, plain: 1, string: 2, double: 3, boolean: 4, bytes: 5, decimal: 6, json: 7 } as const;
export const KIND_MASK = 7;
/** The source had this very text. */
export const AS_WRITTEN = 8;
/** The source had the text of the cell that follows. */
export const RESPELT = 16;
/** The source's text had no type. */
export const UNTYPED = 32;
/** In place of a length, it says that four bytes of length follow. */
export const LONG = 0xff;

function writeHead(out: SpanWriter, tag: number, length: number): void {
  out.reserve(6);
  out.bytes[out.length++] = tag;
  out.bytes[out.length++] = Math.min(length, LONG);
  if (length < LONG) return;
  out.view.setInt32(out.length, length, true);
  out.length += 4;
}

export function writeTextCell(out: SpanWriter, tag: number, text: string): void {
  const isShort = text.length * 3 < LONG;
  writeHead(out, tag, isShort ? 0 : Buffer.byteLength(text));
  const start = out.length;
  out.text(text);
  if (isShort) out.bytes[start - 1] = out.length - start;
}

export function writeValueCell(out: SpanWriter, value: Value, flags = 0): void {
  if (value === null) writeHead(out, CELL.null | flags, 0);
  else if (typeof value === 'number') {
    writeHead(out, CELL.double | flags, 8);
    out.number(value);
  } else if (typeof value === 'string' && value.isWellFormed()) writeTextCell(out, CELL.string | flags, value);
  else if (typeof value === 'boolean') writeTextCell(out, CELL.boolean | flags, value ? 't' : '');
  else if (value instanceof Decimal) writeTextCell(out, CELL.decimal | flags, value.digits);
  else if (value instanceof Uint8Array) {
    writeHead(out, CELL.bytes | flags, value.length);
    out.reserve(value.length);
    out.bytes.set(value, out.length);
    out.length += value.length;
  } else writeTextCell(out, CELL.json | flags, spoolJson(value));
}

export function readCell(text: TextBuffer, tag: number, start: number, end: number, type: FieldType): Value {
  switch (tag & KIND_MASK) {
    case CELL.plain:
      return start === end && type !== 'string' ? null : parsePlain(text.slice(start, end), type);
    case CELL.string:
      return text.slice(start, end);
    case CELL.double:
      return text.view.getFloat64(start);
    case CELL.boolean:
      return end > start;
    case CELL.bytes:
      return new Uint8Array(text.bytes.subarray(start, end));
    case CELL.decimal:
      return new Decimal(text.slice(start, end));
    case CELL.json:
      return parseJson(text.slice(start, end));
    default:
      return null;
  }
}

function writePlainCell(out: SpanWriter, column: TextColumn, row: number, flags: number): void {
  const at = column.first + row * column.step;
  const start = column.bounds[at];
  const end = column.bounds[at + 1];
  writeHead(out, (start === NULL_BOUND ? CELL.null : CELL.plain) | flags, end - start);
  out.copy(column.text.view, start, end);
}

/** Writes the cells of one column, with their spelling in the source. */
export class CellWriter {
  readonly #text: TextColumn | undefined;
  readonly #values: readonly Value[];
  readonly #respelt: TextColumn | undefined;
  readonly #flags: number;

  constructor(column: Column, type: FieldType) {
    const text = column instanceof TextColumn && column.type === type ? column : undefined;
    const original =
      column.original instanceof TextColumn && column.original.holdsStrings ? column.original : undefined;
    const isAsWritten = text?.twin !== undefined;
    this.#text = text;
    this.#values = text ? [] : column.values();
    this.#respelt = isAsWritten ? undefined : original;
    this.#flags = original ? (isAsWritten ? AS_WRITTEN : RESPELT) | (original.type === 'untyped' ? UNTYPED : 0) : 0;
  }

  write(out: SpanWriter, row: number): void {
    if (this.#text) writePlainCell(out, this.#text, row, this.#flags);
    else writeValueCell(out, this.#values[row], this.#flags);
    if (this.#respelt) writePlainCell(out, this.#respelt, row, 0);
  }
}

/** Makes the function that writes a row of these columns. */
export function rowWriter(
  fields: readonly { type: FieldType }[],
  columns: readonly Column[],
): (out: SpanWriter, row: number) => SpanWriter {
  const cells = fields.map(({ type }, index) => new CellWriter(columns[index], type));
  return (out, row) => {
    for (const cell of cells) cell.write(out, row);
    return out;
  };
}
