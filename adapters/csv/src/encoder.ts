import {
  ByteWriter,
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

/** Writes columns of text as delimited rows, from bytes to bytes. */
export class CsvEncoder {
  readonly #style: Style;
  readonly #delimiter: Buffer;
  readonly #lineEnd: Buffer;
  readonly #quote: number;
  readonly #escape: number;
  #expectedBytes = 1024;

  constructor(style: Style) {
    this.#style = style;
    this.#delimiter = Buffer.from(style.delimiter);
    this.#lineEnd = Buffer.from(style.lineEnd);
    this.#quote = style.quote.charCodeAt(0);
    this.#escape = style.escape.charCodeAt(0);
  }

  encode(columns: readonly TextColumn[]): Buffer {
    const writer = new ByteWriter(this.#expectedBytes);
    const length = columns[0]?.length ?? 0;
    for (let row = 0; row < length; row++) this.#writeRow(writer, columns, row);
    this.#expectedBytes = Math.ceil(writer.length * 1.05);
    return writer.written();
  }

  #writeRow(writer: ByteWriter, columns: readonly TextColumn[], row: number): void {
    const last = columns.length - 1;
    for (let index = 0; index <= last; index++) {
      const column = columns[index];
      const at = column.first + row * column.step;
      const start = column.bounds[at];
      const end = column.bounds[at + 1];
      const ending = index === last ? this.#lineEnd : this.#delimiter;
      writer.reserve((end - start) * 2 + ending.length + 2);
      if (start < end) {
        if (!this.#copyBare(writer, column, start, end) || (last === 0 && this.#looksDelimited(column, start, end))) {
          this.#copyQuoted(writer, column.text.bytes, start, end);
        } else writer.length += end - start;
      } else if (start !== NULL_BOUND && column.type === 'string')
        this.#copyQuoted(writer, column.text.bytes, start, end);
      for (let byte = 0; byte < ending.length; byte++) writer.bytes[writer.length++] = ending[byte];
    }
  }

  /** Copies a cell to the end of the writer, and says whether it can stand there without quotes. */
  #copyBare(writer: ByteWriter, { text }: TextColumn, start: number, end: number): boolean {
    const { view, bytes } = text;
    const output = writer.view;
    const shift = writer.length - start;
    const delimiter = repeatByte(this.#delimiter[0] ?? 0);
    const quote = repeatByte(this.#quote);
    let special = 0;
    for (let at = start; at < end; at += 4) {
      const word = view.getInt32(at, true);
      const flags = bytesEqual(word, delimiter) | bytesEqual(word, quote) | bytesBelow(word, ABOVE_CR);
      special |= end - at < 4 ? firstBytesOf(flags, end - at) : flags;
      output.setInt32(at + shift, word, true);
    }
    // Readers that guess the dialect would take these for layout, or for quotes.
    const startsOddly = bytes[start] === SPACE || bytes[start] === APOSTROPHE;
    return special === 0 && !startsOddly && !this.#style.quotesEveryCell;
  }

  /** A single column has no delimiter of its own to show a reader that these characters are not one. */
  #looksDelimited({ text }: TextColumn, start: number, end: number): boolean {
    return this.#style.delimiter !== '' && /[,;|]/.test(text.slice(start, end));
  }

  #copyQuoted(writer: ByteWriter, bytes: Buffer, start: number, end: number): void {
    const output = writer.bytes;
    const quote = this.#quote;
    const escapeMark = this.#escape;
    let to = writer.length;
    output[to++] = quote;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte === quote || byte === escapeMark) output[to++] = escapeMark;
      output[to++] = byte;
    }
    output[to++] = quote;
    writer.length = to;
  }
}
