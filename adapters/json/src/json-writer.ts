import { type Batch, type ByteSink, type Field, type FormatWriter, namesOf, RecyclingSink } from '@decant/core';
import { RecordEncoder } from './encoder.ts';
import { OPEN_ARRAY } from './marks.ts';

export interface JsonStyle {
  /** One record to a line, with no array around them. */
  readonly isLines: boolean;
  /** The output already has the start of the array, and a record. */
  readonly continues?: boolean;
}

export class JsonWriter implements FormatWriter {
  readonly fields: readonly Field[];
  readonly #output: RecyclingSink;
  readonly #isLines: boolean;
  readonly #encoder: RecordEncoder;
  #hasRecords: boolean;

  constructor(output: ByteSink, fields: readonly Field[], { isLines, continues = false }: JsonStyle) {
    this.fields = fields;
    this.#output = new RecyclingSink(output);
    this.#isLines = isLines;
    this.#hasRecords = continues;
    this.#encoder = new RecordEncoder(namesOf(fields), isLines ? '' : ',\n', isLines ? '\n' : '');
  }

  write({ columns, length }: Batch): Promise<void> {
    return this.#output.write((writer) => {
      this.#encoder.encode(writer, columns, length);
      // The first record has the bracket where the others have a comma.
      if (!this.#isLines && !this.#hasRecords) writer.bytes[0] = OPEN_ARRAY;
      this.#hasRecords = true;
    });
  }

  async finish(): Promise<void> {
    if (!this.#isLines) await this.#output.write((writer) => writer.text(this.#hasRecords ? '\n]\n' : '[]\n'));
  }
}
