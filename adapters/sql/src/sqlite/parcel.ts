import { ByteWriter, type Column, NULL_BOUND, packText, TextColumn } from '@decant/core';
import type { SqlColumn } from '../contracts.ts';
import { type Bound, converterTo, isBoundAsText } from './values.ts';

/** Rows in a form that costs little to send to another thread, and that SQLite can take without any string being made. */
export interface Parcel {
  /** Quoted. */
  readonly table: string;
  /** For each column, whether it is text; the others are numbers. */
  readonly isText: readonly boolean[];
  /** Row after row: a number, or the length of a text. NaN is null. */
  readonly cells: Float64Array;
  /** The texts, in the same order, and a spare byte. */
  readonly bytes: Uint8Array;
}

type Packable = TextColumn | readonly (number | null)[];

const UPPER_T = 0x54;
const DATE_LENGTH = 10;

function areAll<T extends Bound>(values: readonly Bound[], type: string): values is readonly (T | null)[] {
  return values.every((value) => value === null || typeof value === type);
}

function packable(column: SqlColumn, cells: Column): Packable | undefined {
  if (cells instanceof TextColumn && isBoundAsText(column)) return cells;
  const values = converterTo(column)(cells);
  if (areAll<number>(values, 'number')) return values;
  return areAll<string>(values, 'string') ? packText(values, 'string') : undefined;
}

/** Gives the cell's length, or NaN for null. */
function addText(writer: ByteWriter, { text, bounds, first, step, type }: TextColumn, row: number): number {
  const start = bounds[first + row * step];
  const length = bounds[first + row * step + 1] - start;
  if (start === NULL_BOUND || (length === 0 && type !== 'string')) return Number.NaN;
  writer.reserve(length);
  const { view, length: to } = writer;
  for (let at = 0; at < length; at += 4) view.setInt32(to + at, text.view.getInt32(start + at, true), true);
  if (type === 'datetime' || type === 'timestamp') view.setUint8(to + DATE_LENGTH, UPPER_T);
  writer.length += length;
  return length;
}

/** Nothing, if a column holds anything but numbers alone or text alone. */
export function parcelOf(table: string, columns: readonly SqlColumn[], batch: readonly Column[]): Parcel | undefined {
  const sources = batch.flatMap((cells, index) => {
    const source = packable(columns[index], cells);
    return source ? [source] : [];
  });
  if (sources.length < batch.length) return undefined;
  const cells = new Float64Array(batch[0].length * sources.length);
  const writer = new ByteWriter(cells.length * 10);
  for (let row = 0, at = 0; at < cells.length; row++) {
    for (const source of sources)
      cells[at++] = source instanceof TextColumn ? addText(writer, source, row) : (source[row] ?? Number.NaN);
  }
  writer.byte(0);
  return { table, isText: sources.map((source) => source instanceof TextColumn), cells, bytes: writer.written() };
}
