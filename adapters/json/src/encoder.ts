import {
  type ByteWriter,
  type Column,
  firstFlagged,
  NULL_BOUND,
  packed,
  packText,
  stringifyJson,
  TextColumn,
  type TextType,
} from '@decant/core';
import { QUOTE } from './marks.ts';
import { specialBytes } from './tokens.ts';
import { Words } from './words.ts';

const NINE = 0x39;
const UPPER_T = 0x54;
const LOWER_T = 0x74;
const DATE_LENGTH = 10;
const [NULL, TRUE, FALSE] = ['null', 'true', 'false'].map((word) => new Words(Buffer.from(word)));
const ESCAPES = Array.from({ length: 256 }, (_, byte) => {
  const escaped = JSON.stringify(String.fromCharCode(byte)).slice(1, -1);
  return escaped.length > 1 ? new Words(Buffer.from(escaped)) : undefined;
});
const LONGEST_ESCAPE = 6;

const [TEXT, NUMBER, BOOLEAN, QUOTED, DATETIME, AS_IS] = [0, 1, 2, 3, 4, 5];
const MANNERS: Readonly<Record<TextType, number>> = {
  untyped: TEXT,
  string: TEXT,
  integer: AS_IS,
  decimal: NUMBER,
  float: NUMBER,
  boolean: BOOLEAN,
  date: QUOTED,
  time: QUOTED,
  binary: QUOTED,
  datetime: DATETIME,
  timestamp: DATETIME,
  json: AS_IS,
};

function asText(column: Column): TextColumn {
  const cells = packed(column);
  if (cells instanceof TextColumn) return cells;
  return packText(
    column.values().map((value) => (value === null ? null : stringifyJson(value))),
    'json',
  );
}

function copy(from: DataView, start: number, end: number, output: DataView, to: number): number {
  const shift = to - start;
  for (let at = start; at < end; at += 4) output.setInt32(at + shift, from.getInt32(at, true), true);
  return end + shift;
}

function copyQuoted(from: DataView, start: number, end: number, output: DataView, to: number): number {
  const after = copy(from, start, end, output, to + 1);
  output.setUint8(to, QUOTE);
  output.setUint8(after, QUOTE);
  return after + 1;
}

function copyEscaped(from: DataView, start: number, end: number, output: DataView, first: number): number {
  let to = first;
  output.setUint8(to++, QUOTE);
  for (let at = start; at < end; ) {
    const word = from.getInt32(at, true);
    const flags = specialBytes(word);
    output.setInt32(to, word, true);
    if (flags === 0) {
      at += 4;
      to += 4;
      // The last word may reach past the cell.
      if (at > end) to -= at - end;
      continue;
    }
    const plain = Math.min(firstFlagged(flags), end - at);
    at += plain;
    to += plain;
    if (at < end) to = ESCAPES[from.getUint8(at++)]?.copyTo(output, to) ?? to;
  }
  output.setUint8(to, QUOTE);
  return to + 1;
}

/** Writes columns as JSON objects, from bytes to bytes. */
export class RecordEncoder {
  /** What goes before each value: its key, and the brace or comma before that. */
  readonly #keys: readonly Words[];
  readonly #ending: Words;
  /** What a value needs beside its text: its key, quotes or `false`, and the rest of a word. */
  readonly #room: number;

  constructor(names: readonly string[], opening: string, ending: string) {
    const keys = names.map((name, index) => `${index === 0 ? `${opening}{` : ','}${JSON.stringify(name)}:`);
    this.#keys = keys.map((key) => new Words(Buffer.from(key)));
    this.#room = this.#keys.reduce((longest, { length }) => Math.max(longest, length), 0) + 12;
    this.#ending = new Words(Buffer.from(`${names.length === 0 ? `${opening}{` : ''}}${ending}`));
  }

  encode(writer: ByteWriter, columns: readonly Column[], length: number): void {
    // Not `map`, which gives another kind of array once it is optimised, and would have the loop compiled again.
    const texts = Array.from(columns, asText);
    const manners = Array.from(texts, ({ type }) => MANNERS[type]);
    for (let row = 0; row < length; row++) this.#writeRecord(writer, texts, manners, row);
  }

  #writeRecord(writer: ByteWriter, columns: readonly TextColumn[], manners: readonly number[], row: number): void {
    const keys = this.#keys;
    const room = this.#room;
    let { view, length: to } = writer;
    let limit = writer.bytes.length - room;
    for (let index = 0; index < columns.length; index++) {
      const { bounds, first, step, text } = columns[index];
      const start = bounds[first + row * step];
      const end = bounds[first + row * step + 1];
      const manner = manners[index];
      const most = (end - start) * (manner === TEXT ? LONGEST_ESCAPE : 1);
      if (to + most > limit) {
        writer.length = to;
        writer.reserve(most + room);
        view = writer.view;
        limit = writer.bytes.length - room;
      }
      to = keys[index].copyTo(view, to);
      if (start === end && (start === NULL_BOUND || manner !== TEXT)) to = NULL.copyTo(view, to);
      else if (manner === TEXT) to = copyEscaped(text.view, start, end, view, to);
      else if (manner === BOOLEAN) to = ((text.bytes[start] | 0x20) === LOWER_T ? TRUE : FALSE).copyTo(view, to);
      // JSON has no NaN or Infinity, which end in a letter, so they are written as strings.
      else if (manner === AS_IS || (manner === NUMBER && text.bytes[end - 1] <= NINE))
        to = copy(text.view, start, end, view, to);
      else {
        const joint = to + 1 + DATE_LENGTH;
        to = copyQuoted(text.view, start, end, view, to);
        if (manner === DATETIME) view.setUint8(joint, UPPER_T);
      }
    }
    writer.length = to;
    writer.reserve(this.#ending.length);
    writer.length = this.#ending.copyTo(writer.view, writer.length);
  }
}
