// Records as a reading finds them, which is data that can be cloned, and the way from there to a batch.
import {
  type BadRow,
  type Column,
  NULL_BOUND,
  type Origin,
  parseJson,
  type RawBatch,
  TextBuffer,
  TextColumn,
  type TextType,
  type Value,
  ValueColumn,
} from '@decant/core';
import { QUOTE } from './marks.ts';
import { KIND } from './tokens.ts';

export interface KeyCells {
  readonly name: string;
  readonly bounds: Int32Array;
  /** Each `KIND` that is among them. */
  readonly kinds: number;
  /** The strings that UTF-8 can't hold, by row. */
  readonly illFormed: ReadonlyMap<number, string> | undefined;
}

export interface Gathered {
  readonly bytes: Uint8Array;
  readonly keys: readonly KeyCells[];
  readonly positions: Float64Array;
  readonly badRows: readonly BadRow[];
}

const TYPE_OF_KIND: Readonly<Record<number, TextType | undefined>> = {
  [KIND.null]: 'string',
  [KIND.string]: 'string',
  [KIND.number]: 'decimal',
  [KIND.boolean]: 'boolean',
  [KIND.nested]: 'json',
};

function columnOf(text: TextBuffer, { bounds, kinds, illFormed }: KeyCells, length: number): Column {
  const type = illFormed ? undefined : TYPE_OF_KIND[kinds];
  if (type) return new TextColumn(text, { bounds, first: 0, step: 2, length }, type);
  const valueAt = (row: number): Value => {
    const start = bounds[row * 2];
    if (start === NULL_BOUND) return null;
    const cell = illFormed?.get(row) ?? text.slice(start, bounds[row * 2 + 1]);
    return text.bytes[start - 1] === QUOTE ? cell : parseJson(cell);
  };
  return new ValueColumn(Array.from({ length }, (_, row) => valueAt(row)));
}

export function batchOf({ bytes, keys, positions, badRows }: Gathered, origin: Origin): RawBatch {
  const text = new TextBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const columns = keys.map((cells) => columnOf(text, cells, positions.length));
  return { names: keys.map(({ name }) => name), columns, positions, origin, badRows };
}
