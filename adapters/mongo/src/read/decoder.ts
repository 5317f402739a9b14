import { isUtf8 } from 'node:buffer';
import {
  ByteWriter,
  type Column,
  DataError,
  NULL_BOUND,
  type RawBatch,
  TextBuffer,
  TextColumn,
  ValueColumn,
} from '@decant/core';
import { BsonColumn, type Cells } from '../bson/column.ts';
import { binaryAt, isNull } from '../bson/elements.ts';
import { writeJson, writePlain } from '../bson/to-text.ts';
import type { Finding } from './finding.ts';
import { type Located, Locator } from './locator.ts';

export interface DecoderSettings {
  readonly expands: boolean;
  readonly isOfWholeDocuments: boolean;
  readonly hidesIds: boolean;
}

/** Writes each cell's text, and gives their bounds. */
function writeCells(
  writer: ByteWriter,
  { bytes, types, starts }: Cells,
  { field, isText }: Finding,
  expands: boolean,
): Int32Array {
  const bounds = new Int32Array(types.length * 2).fill(NULL_BOUND);
  const asJson = field.type === 'json' && !isText;
  for (let row = 0; row < types.length; row++) {
    if (isNull(types[row])) continue;
    bounds[row * 2] = writer.length;
    if (asJson) writeJson(writer, types[row], bytes, starts[row], expands);
    else writePlain(writer, types[row], bytes, starts[row], field.type);
    bounds[row * 2 + 1] = writer.length;
    // Keeps a character that is cut short from being completed by the next cell.
    writer.byte(0);
  }
  return bounds;
}

/** Values, because a column of text can't tell no bytes from null. */
function binaryColumn(original: BsonColumn): Column {
  const { bytes, types, starts } = original.cells;
  const values = Array.from(types, (type, row) => (isNull(type) ? null : new Uint8Array(binaryAt(bytes, starts[row]))));
  return new ValueColumn(values, original);
}

/** The server stores strings without checking them. */
function checkEncoding({ names, columns, positions }: RawBatch): void {
  columns.forEach((column, index) => {
    if (!(column instanceof TextColumn)) return;
    for (let row = 0; row < column.length; row++) {
      if (isUtf8(column.text.bytes.subarray(column.bounds[row * 2], column.bounds[row * 2 + 1]))) continue;
      throw new DataError('BAD_ENCODING', 'A string is not UTF-8.', { row: positions[row], field: names[index] });
    }
  });
}

/** Turns documents into batches, from bytes to bytes. */
export class Decoder {
  readonly #findings: readonly Finding[];
  readonly #settings: DecoderSettings;
  readonly #locator: Locator;
  #expectedBytes = 1024;

  constructor(findings: readonly Finding[], settings: DecoderSettings) {
    this.#findings = findings;
    this.#settings = settings;
    this.#locator = new Locator(settings.expands);
  }

  /** Takes a BSON array of documents. */
  *decode(array: Buffer): Generator<RawBatch> {
    for (const located of this.#locator.locate(array)) yield this.#batchOf(located, array);
  }

  #batchOf({ firstRow, rowCount, columns: located }: Located, bytes: Buffer): RawBatch {
    const { expands, isOfWholeDocuments, hidesIds } = this.#settings;
    const byName = new Map(this.#locator.names.map((name, index) => [name, located[index]]));
    const absent: Cells = { bytes, types: new Uint8Array(rowCount), starts: new Int32Array(rowCount) };
    const hiddenIds = hidesIds ? byName.get('_id') : undefined;
    const wholeWidth = isOfWholeDocuments ? this.#findings.length : undefined;
    const originals = this.#findings.map(
      ({ field: { name, type }, isText }) =>
        new BsonColumn(byName.get(name) ?? absent, { type, isText, wholeWidth, hiddenIds }),
    );
    const writer = new ByteWriter(this.#expectedBytes);
    const allBounds = this.#findings.map((finding, index) =>
      finding.field.type === 'binary' ? undefined : writeCells(writer, originals[index].cells, finding, expands),
    );
    writer.text('    ');
    this.#expectedBytes = Math.ceil(writer.length * 1.05);
    const text = new TextBuffer(writer.written());
    const columns = originals.map((original, index) => {
      const bounds = allBounds[index];
      if (!bounds) return binaryColumn(original);
      return new TextColumn(text, { bounds, first: 0, step: 2, length: rowCount }, original.provenance.type, original);
    });
    const positions = new Float64Array(rowCount).map((_, row) => firstRow + row);
    const batch: RawBatch = {
      names: this.#findings.map(({ field }) => field.name),
      columns,
      positions,
      origin: { unit: 'row' },
    };
    if (!isUtf8(text.bytes)) checkEncoding(batch);
    return batch;
  }
}
