// PLAIN, Parquet's basic encoding: values of one width back to back, or each after its length.
import type { SchemaElement } from 'hyparquet';

/** Before each byte array. */
export const LENGTH_BYTES = 4;
export const HIGH_WORD = 2 ** 32;

/** A boolean takes a bit in the file, and a byte here. */
const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 } as const;

/** The bytes in each value, or 0 where each has its own length. */
export function widthOf({ type = 'BYTE_ARRAY', type_length = 0 }: Omit<SchemaElement, 'name'>): number {
  return type === 'FIXED_LEN_BYTE_ARRAY' ? type_length : WIDTHS[type];
}

/** Exact if the result is a safe integer. */
export function int64At(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * HIGH_WORD + view.getUint32(at, true);
}

/** A decimal's bytes are big-endian, unlike every other number's. */
export function bigEndianOf(bytes: Buffer, start: number, end: number): bigint {
  return start === end ? 0n : BigInt.asIntN((end - start) * 8, BigInt(`0x${bytes.toString('hex', start, end)}`));
}

/** The bits that levels or indexes up to this one take. */
export function bitWidthOf(greatest: number): number {
  return 32 - Math.clz32(greatest);
}

export interface PlainValues {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly count: number;
  /** From `widthOf`. */
  readonly width: number;
}

export function endOfValue(view: DataView, start: number, width: number): number {
  return start + (width || LENGTH_BYTES + view.getUint32(start, true));
}
