import { numberText } from '../values/json.ts';
import type { Value } from '../values/value.ts';
import { ByteWriter } from './byte-writer.ts';
import type { Column } from './column.ts';
import { TextBuffer } from './text-buffer.ts';
import { NULL_BOUND, TextColumn, type TextType } from './text-column.ts';
import { writeDigits } from './write-digits.ts';

/** `String` writes a number with an exponent if it has more zeros than this after the point. */
const MOST_SHORT_SCALE = 6;

/** Writes what `numberText` gives. Up to 15 digits, the only ones that read back as the number are those. */
function writeNumber(writer: ByteWriter, number: number): void {
  const magnitude = Math.abs(number);
  for (let scale = 0, power = 1; scale <= MOST_SHORT_SCALE && magnitude > 0; scale++, power *= 10) {
    const digits = Math.floor(magnitude * power + 0.5);
    if (digits < 1e15 && digits / power === magnitude) {
      writeDigits(writer, digits, number < 0, scale);
      return;
    }
  }
  writer.text(numberText(number));
}

function pack(cells: readonly (string | number | boolean | null)[], type: TextType, original?: Column): TextColumn {
  const writer = new ByteWriter(cells.length * 12);
  const bounds = new Int32Array(cells.length * 2);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    bounds[row * 2] = cell === null ? NULL_BOUND : writer.length;
    if (typeof cell === 'number') writeNumber(writer, cell);
    else if (cell !== null) writer.text(typeof cell === 'string' ? cell : cell ? 'true' : 'false');
    bounds[row * 2 + 1] = cell === null ? NULL_BOUND : writer.length;
  }
  return textColumnOf(writer, bounds, type, original);
}

/** The column of the cells that have been written. `bounds` has the start and the end of each. */
export function textColumnOf(writer: ByteWriter, bounds: Int32Array, type: TextType, original?: Column): TextColumn {
  writer.text('    ');
  const text = new TextBuffer(writer.written());
  return new TextColumn(text, { bounds, first: 0, step: 2, length: bounds.length / 2 }, type, original);
}

/** Packs strings into a `TextColumn`. They must be well formed: UTF-8 can't hold half a surrogate pair. */
export function packText(cells: readonly (string | null)[], type: TextType, original?: Column): TextColumn {
  return pack(cells, type, original);
}

function packedTypeOf(values: readonly Value[]): TextType | undefined {
  let type: TextType | undefined;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null) continue;
    let own: TextType | undefined;
    if (typeof value === 'string') own = value.isWellFormed() ? 'string' : undefined;
    else if (typeof value === 'number') own = Number.isFinite(value) ? 'float' : undefined;
    else if (typeof value === 'boolean') own = 'boolean';
    if (own === undefined || (type !== undefined && own !== type)) return undefined;
    type = own;
  }
  return type;
}

/** The same values as text, if they are all strings, all finite numbers or all booleans. Otherwise, the column itself. */
export function packed(column: Column): Column {
  if (column instanceof TextColumn) return column;
  const values = column.values();
  const type = packedTypeOf(values);
  return type ? pack(values as readonly (string | number | boolean | null)[], type, column.original) : column;
}
