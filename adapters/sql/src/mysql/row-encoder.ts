// Rows as the lists of a VALUES clause, for a session whose sql_mode allows backslash escapes.
import {
  ByteWriter,
  type Column,
  comparableTime,
  NULL_BOUND,
  SHAPE,
  scanNumber,
  TextColumn,
  textOf,
  type Value,
  withoutExponent,
} from '@decant/core';
import { allPass, packedPlainly, packedWith, type QuickPass } from '../columns/cells.ts';
import { escapesOf, writeEscaped } from '../columns/escapes.ts';
import type { SqlColumn } from '../contracts.ts';
import { nativeType } from './types.ts';

const APOSTROPHE = 0x27;
const OPENING = 0x28;
const CLOSING = 0x29;
const COMMA = 0x2c;
const NULL_WORD = Buffer.from('NULL').readInt32LE();
const ESCAPES = escapesOf(["''", '\\\\', '\x000']);
const NO_ESCAPES = escapesOf([]);
const WHOLE_SECOND_LENGTH = 'yyyy-mm-ddThh:mm:ss'.length;

interface Literals {
  readonly cells: TextColumn;
  readonly isQuoted: boolean;
}

/** How the values of a type are written, and which cells of plain text are written so already. */
interface Spelling {
  readonly spell: (value: NonNullable<Value>) => string;
  readonly suits?: QuickPass;
  readonly isQuoted?: boolean;
}

function spellingOf({ field: { type, scale = 0 } }: SqlColumn): Spelling {
  switch (type) {
    case 'boolean':
      return { spell: String, suits: () => true };
    // A number with an exponent is a double, and one without is exact.
    case 'float':
      return { spell: (value) => (Object.is(value, -0) ? '-0e0' : (value as number).toExponential()) };
    case 'integer':
    case 'decimal':
      return {
        spell: (value) => withoutExponent(textOf(value)),
        suits(_, start, end, view) {
          const shape = scanNumber(view, start, end);
          return shape >= 0 && !(shape & SHAPE.exponent) && ((shape >> SHAPE.scaleShift) & SHAPE.scaleMask) <= scale;
        },
      };
    case 'binary':
      return { spell: (value) => `x'${Buffer.from(value as Uint8Array).toString('hex')}'` };
    // Without trailing zeros, which would draw a warning if there were more than six digits.
    default:
      return {
        spell: (value) => comparableTime(value as string, type),
        suits: (_, start, end) => end - start <= (type === 'time' ? 'hh:mm:ss'.length : WHOLE_SECOND_LENGTH),
        isQuoted: true,
      };
  }
}

function literalsOf(column: SqlColumn, cells: Column): Literals {
  const { type } = nativeType(column.type);
  if (type === 'string' || type === 'json') return { cells: packedPlainly(cells, column.field), isQuoted: true };
  const { spell, suits, isQuoted = false } = spellingOf(column);
  const isReady = cells instanceof TextColumn && suits && allPass(cells, suits);
  return { cells: isReady ? cells : packedWith(cells, spell), isQuoted };
}

function writeLiteral(writer: ByteWriter, { cells, isQuoted }: Literals, row: number): void {
  const at = cells.first + row * cells.step;
  const start = cells.bounds[at];
  const end = cells.bounds[at + 1];
  writer.reserve((end - start) * 2 + 8);
  if (start === end && (start === NULL_BOUND || !cells.holdsStrings)) {
    writer.view.setInt32(writer.length, NULL_WORD, true);
    writer.length += 4;
    return;
  }
  if (isQuoted) writer.bytes[writer.length++] = APOSTROPHE;
  writeEscaped(writer, cells.text, start, end, isQuoted ? ESCAPES : NO_ESCAPES);
  if (isQuoted) writer.bytes[writer.length++] = APOSTROPHE;
}

export class EncodedRows {
  readonly length: number;
  readonly #writer = new ByteWriter(1 << 16);
  /** Where each row starts, and where one more would. */
  readonly #starts: Int32Array;

  constructor(columns: readonly SqlColumn[], cells: readonly Column[]) {
    const literals = cells.map((column, index) => literalsOf(columns[index], column));
    const writer = this.#writer;
    this.length = cells[0].length;
    this.#starts = new Int32Array(this.length + 1);
    for (let row = 0; row < this.length; row++) {
      writer.byte(OPENING);
      for (const column of literals) {
        writeLiteral(writer, column, row);
        writer.bytes[writer.length++] = COMMA;
      }
      writer.bytes[writer.length - 1] = CLOSING;
      writer.byte(COMMA);
      this.#starts[row + 1] = writer.length;
    }
  }

  text(start: number, end: number): string {
    return this.#writer.bytes.toString('utf8', this.#starts[start], this.#starts[end] - 1);
  }

  /** Cuts a range of rows into ranges of up to so many bytes, or of one row. */
  *pieces(first: number, last: number, mostBytes: number): Generator<[start: number, end: number]> {
    for (let start = first, end = first + 1; start < last; start = end++) {
      while (end < last && this.#starts[end + 1] - this.#starts[start] <= mostBytes) end++;
      yield [start, end];
    }
  }
}
