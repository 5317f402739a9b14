// Raw batches as bytes, for spools. These never outlive the process, so the encoding needs no version.
import { deserialize, serialize } from 'node:v8';
import { type Column, ValueColumn } from '../batch/column.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { TextBuffer } from '../batch/text-buffer.ts';
import { type CellBounds, TextColumn, type TextType } from '../batch/text-column.ts';
import { parseJson, stringifyJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';

/** Objects go as JSON text in a one-item array, because structured cloning would strip a Decimal of its class. */
type EncodedValue = Exclude<Value, object> | Uint8Array | [json: string];
type EncodedColumn = EncodedValue[] | (CellBounds & { bytes: Buffer; type: TextType });
type EncodedBatch = Omit<RawBatch, 'columns'> & { columns: EncodedColumn[] };

function encodeColumn(column: Column): EncodedColumn {
  if (column instanceof TextColumn) {
    const { text, bounds, first, step, length, type } = column;
    return { bytes: text.bytes, bounds, first, step, length, type };
  }
  return column
    .values()
    .map((value) =>
      typeof value !== 'object' || value === null || value instanceof Uint8Array ? value : [stringifyJson(value)],
    );
}

function decodeColumn(column: EncodedColumn): Column {
  if (!Array.isArray(column)) return new TextColumn(new TextBuffer(column.bytes), column, column.type);
  return new ValueColumn(column.map((value) => (Array.isArray(value) ? parseJson(value[0]) : value)));
}

export function encodeBatch({ names, columns, positions, origin, badRows, optional }: RawBatch): Buffer {
  return serialize({ names, columns: columns.map(encodeColumn), positions, origin, badRows, optional });
}

export function decodeBatch(bytes: Buffer): RawBatch {
  const batch: EncodedBatch = deserialize(bytes);
  return { ...batch, columns: batch.columns.map(decodeColumn) };
}
