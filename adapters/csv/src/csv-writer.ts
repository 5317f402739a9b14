import {
  type Batch,
  type ByteSink,
  type ByteWriter,
  type Field,
  type FormatWriter,
  illFormedCells,
  type Notify,
  NULL_BOUND,
  packText,
  RecyclingSink,
  Sightings,
  type TextColumn,
} from '@decant/core';
import type { CellSpeller } from './cell-text.ts';
import { CsvEncoder, type Style } from './encoder.ts';

export interface CsvPlan {
  readonly fields: readonly Field[];
  readonly spellers: readonly CellSpeller[];
  readonly style: Style;
}

function isNullAt({ bounds, first, step, type }: TextColumn, row: number): boolean {
  const at = first + row * step;
  return bounds[at] === NULL_BOUND || (bounds[at] === bounds[at + 1] && type !== 'string');
}

export class CsvWriter implements FormatWriter {
  readonly fields: readonly Field[];
  readonly check = illFormedCells;
  readonly #output: RecyclingSink;
  readonly #spellers: readonly CellSpeller[];
  readonly #encoder: CsvEncoder;
  readonly #notify: Notify;
  /** Writes what goes before the first row. It waits for that row, so that an early failure leaves a stream untouched. */
  #writeOpening: ((writer: ByteWriter) => void) | undefined;
  /** Rows with no value at all, which a reader can't tell from blank lines. */
  #blankRows = new Sightings();

  constructor(output: ByteSink, { fields, spellers, style }: CsvPlan, notify: Notify) {
    this.fields = fields;
    this.#output = new RecyclingSink(output);
    this.#spellers = spellers;
    this.#encoder = new CsvEncoder(style);
    this.#notify = notify;
  }

  startWithHeader(names: readonly string[], prefix: string): void {
    this.#writeOpening = (writer) => {
      writer.text(prefix);
      this.#encoder.encode(
        writer,
        names.map((name) => packText([name], 'string')),
      );
    };
  }

  async write(batch: Batch): Promise<void> {
    // Not `map`, which gives another kind of array once it is optimised, and would have the encoder compiled again.
    const columns = Array.from(batch.columns, (column, index) => this.#spellers[index](column));
    this.#countBlankRows(columns, batch.positions);
    await this.#open();
    await this.#output.write((writer) => this.#encoder.encode(writer, columns));
  }

  async finish(): Promise<void> {
    await this.#open();
    const { count, positions } = this.#blankRows;
    if (count === 0) return;
    const message = `Rows with no values (source ${this.#blankRows.describe('row')}) are written as blank rows. To read them back, use --keep-blank-rows.`;
    this.#notify({ code: 'BLANK_ROWS_WRITTEN', message, lines: positions });
  }

  async #open(): Promise<void> {
    const writeOpening = this.#writeOpening;
    this.#writeOpening = undefined;
    if (writeOpening) await this.#output.write(writeOpening);
  }

  #countBlankRows(columns: readonly TextColumn[], positions: ArrayLike<number>): void {
    for (let row = 0; row < positions.length && columns.length > 0; row++) {
      if (isNullAt(columns[0], row) && columns.every((column) => isNullAt(column, row)))
        this.#blankRows.add(positions[row]);
      // In a single column, only the nulls at the very end are taken for blank lines.
      else if (columns.length === 1 && this.#blankRows.count > 0) this.#blankRows = new Sightings();
    }
  }
}
