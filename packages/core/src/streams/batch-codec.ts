// Raw batches as bytes, for spools. These never outlive the process, so the encoding needs no version.
import { type Column, ValueColumn } from '../batch/column.ts';
import { bytesIn, joinColumns } from '../batch/join-columns.ts';
import type { RawBatch } from '../batch/raw-batch.ts';
import { TextBuffer } from '../batch/text-buffer.ts';
import { type CellBounds, TextColumn, type TextType } from '../batch/text-column.ts';
import { Decimal } from '../values/decimal.ts';
import { parseJson, spoolJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';

/** Objects go as JSON text in a one-item array, because structured cloning would strip a Decimal of its class. */
type EncodedValue = Exclude<Value, object> | Uint8Array | [json: string] | [digits: string, isDecimal: true];
type EncodedCells = { values: EncodedValue[] } | (CellBounds & { bytes: Buffer; type: TextType });
type EncodedColumn = EncodedCells & { original?: EncodedColumn };
type EncodedBatch = Omit<RawBatch, 'columns'> & { columns: EncodedColumn[] };

/** Loaded on first use, because most runs spool nothing. */
const v8 = (): typeof import('node:v8') => process.getBuiltinModule('node:v8');

/** A buffer is written whole, once. Cells that use only a small part of theirs are copied out of it first. */
function compacted(columns: readonly Column[]): Column[] {
  const used = new Map<TextBuffer, number>();
  for (const column of columns) {
    if (column instanceof TextColumn) used.set(column.text, (used.get(column.text) ?? 0) + bytesIn(column));
  }
  const isSparse = (cells: Column | undefined): boolean =>
    cells instanceof TextColumn && (used.get(cells.text) ?? 0) * 3 < cells.text.bytes.length;
  return columns.map((column) => (isSparse(column) || isSparse(column.original) ? joinColumns([column]) : column));
}

function encodeValue(value: Value): EncodedValue {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  // As JSON, a whole one would come back as a bigint.
  return value instanceof Decimal ? [value.digits, true] : [spoolJson(value)];
}

function decodeValue(value: EncodedValue): Value {
  if (!Array.isArray(value)) return value;
  return value.length === 2 ? new Decimal(value[0]) : parseJson(value[0]);
}

function encodeColumn(column: Column): EncodedColumn {
  const original = column.original && encodeColumn(column.original);
  if (!(column instanceof TextColumn)) return { values: column.values().map(encodeValue), original };
  const { text, bounds, first, step, length, type } = column;
  return { bytes: text.bytes, bounds, first, step, length, type, original };
}

function decodeColumn(column: EncodedColumn, texts: Map<Buffer, TextBuffer>): Column {
  const original = column.original && decodeColumn(column.original, texts);
  if ('values' in column) {
    return new ValueColumn(column.values.map(decodeValue), original);
  }
  const text = texts.get(column.bytes) ?? new TextBuffer(column.bytes);
  texts.set(column.bytes, text);
  return new TextColumn(text, column, column.type, original);
}

export function encodeBatch({ names, columns, positions, origin, badRows, optional }: RawBatch): Buffer {
  return v8().serialize({ names, columns: compacted(columns).map(encodeColumn), positions, origin, badRows, optional });
}

export function decodeBatch(bytes: Buffer): RawBatch {
  const batch: EncodedBatch = v8().deserialize(bytes);
  const texts = new Map<Buffer, TextBuffer>();
  return { ...batch, columns: batch.columns.map((column) => decodeColumn(column, texts)) };
}
