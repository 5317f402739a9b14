import {
  type ByteWriter,
  bytesBelow,
  bytesEqual,
  type Dialect,
  firstBytesOf,
  NULL_BOUND,
  repeatByte,
  type TextColumn,
} from '@decant/core';

const SPACE = 0x20;
const APOSTROPHE = 0x27;
const ABOVE_CR = repeatByte(0x0e);

export interface Style extends Pick<Dialect, 'delimiter' | 'quote' | 'escape' | 'lineEnd'> {
  readonly quotesEveryCell: boolean;
}

/** Copies a cell, and says whether it can stand there without quotes. The marks come from `repeatByte`. */
function copyBare(
  input: DataView,
  start: number,
  end: number,
  output: DataView,
  to: number,
  delimiters: number,
  quotes: number,
): boolean {
  const shift = to - start;
  let word = input.getInt32(start, true);
  // Readers that guess the dialect would take these for layout, or for quotes.
  if ((word & 0xff) === SPACE || (word & 0xff) === APOSTROPHE) return false;
  for (let at = start; ; word = input.getInt32(at, true)) {
    const flags = bytesEqual(word, delimiters) | bytesEqual(word, quotes) | bytesBelow(word, ABOVE_CR);
    output.setInt32(at + shift, word, true);
    if (end - at <= 4) return firstBytesOf(flags, end - at) === 0;
    if (flags !== 0) return false;
    at += 4;
  }
}

/** Writes columns of text as delimited rows, from bytes to bytes. */
export class CsvEncoder {
  readonly #style: Style;
  readonly #delimiter: readonly number[];
  readonly #lineEnd: readonly number[];
  readonly #delimiterWord: number;
  readonly #quoteWord: number;
  /** What a cell needs beside its text: quotes, what follows it, and the rest of a word. */
  readonly #room: number;
  readonly #quote: number;
  readonly #escape: number;

  constructor(style: Style) {
    this.#style = style;
    this.#delimiter = [...Buffer.from(style.delimiter)];
    this.#lineEnd = [...Buffer.from(style.lineEnd)];
    this.#quote = style.quote.charCodeAt(0);
    this.#escape = style.escape.charCodeAt(0);
    this.#delimiterWord = repeatByte(this.#delimiter[0] ?? 0);
    this.#quoteWord = repeatByte(this.#quote);
    this.#room = this.#delimiter.length + this.#lineEnd.length + 6;
  }

  encode(writer: ByteWriter, columns: readonly TextColumn[]): void {
    const length = columns[0]?.length ?? 0;
    for (let row = 0; row < length; row++) this.#writeRow(writer, columns, row);
  }

  #writeRow(writer: ByteWriter, columns: readonly TextColumn[], row: number): void {
    const last = columns.length - 1;
    const delimiters = this.#delimiterWord;
    const quotes = this.#quoteWord;
    const room = this.#room;
    const mayBeBare = !this.#style.quotesEveryCell;
    let { view: output, length: to } = writer;
    let limit = writer.bytes.length - room;
    for (let index = 0; index <= last; index++) {
      const column = columns[index];
      const at = column.first + row * column.step;
      const start = column.bounds[at];
      const end = column.bounds[at + 1];
      if (to + (end - start) * 2 > limit) {
        writer.length = to;
        writer.reserve((end - start) * 2 + room);
        output = writer.view;
        limit = writer.bytes.length - room;
      }
      if (start < end) {
        const isBare = mayBeBare && copyBare(column.text.view, start, end, output, to, delimiters, quotes);
        if (isBare && (last > 0 || !this.#looksDelimited(column, start, end))) to += end - start;
        else to = this.#copyQuoted(column.text.bytes, start, end, writer.bytes, to);
      } else if (start !== NULL_BOUND && column.type === 'string')
        to = this.#copyQuoted(column.text.bytes, start, end, writer.bytes, to);
      if (index < last && this.#delimiter.length === 1) output.setUint8(to++, delimiters);
      else for (const byte of index < last ? this.#delimiter : this.#lineEnd) output.setUint8(to++, byte);
    }
    writer.length = to;
  }

  /** A single column has no delimiter of its own to show a reader that these characters are not one. */
  #looksDelimited({ text }: TextColumn, start: number, end: number): boolean {
    return this.#style.delimiter !== '' && /[,;|]/.test(text.slice(start, end));
  }

  #copyQuoted(bytes: Buffer, start: number, end: number, output: Buffer, from: number): number {
    const quote = this.#quote;
    const escapeMark = this.#escape;
    let to = from;
    output[to++] = quote;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte === quote || byte === escapeMark) output[to++] = escapeMark;
      output[to++] = byte;
    }
    output[to++] = quote;
    return to;
  }
}
