// The least and the greatest of a chunk's values, by which other programs skip row groups.
import type { SchemaElement } from 'hyparquet-writer';
import { bigEndianOf, endOfValue, LENGTH_BYTES, type PlainValues } from '../plain.ts';

type Bound = boolean | number | bigint | Uint8Array;

interface Order {
  /** Of the values that start at two offsets. */
  compare(left: number, right: number): number;
  valueAt(start: number): Bound;
}

/** The footer waits in memory, so it gets no bounds that are longer. */
const MOST_BYTES = 256;

function compareArrays({ bytes, view }: PlainValues, left: number, right: number): number {
  const leftLength = view.getUint32(left, true);
  const rightLength = view.getUint32(right, true);
  const end = LENGTH_BYTES + Math.min(leftLength, rightLength);
  for (let at = LENGTH_BYTES; at < end; at++) {
    if (bytes[left + at] !== bytes[right + at]) return bytes[left + at] - bytes[right + at];
  }
  return leftLength - rightLength;
}

function byValue(valueAt: (start: number) => boolean | number | bigint): Order {
  return {
    valueAt,
    compare: (left, right) => Number(valueAt(left) > valueAt(right)) - Number(valueAt(left) < valueAt(right)),
  };
}

function orderOf(values: PlainValues, type: SchemaElement['type']): Order {
  const { bytes, view, width } = values;
  switch (type) {
    case 'BOOLEAN':
      return { compare: (left, right) => bytes[left] - bytes[right], valueAt: (start) => bytes[start] === 1 };
    case 'INT32':
      return byValue((start) => view.getInt32(start, true));
    case 'DOUBLE':
      return byValue((start) => view.getFloat64(start, true));
    case 'FIXED_LEN_BYTE_ARRAY':
      return {
        compare: (left, right) =>
          view.getInt8(left) - view.getInt8(right) || bytes.compare(bytes, right, right + width, left, left + width),
        valueAt: (start) => bigEndianOf(bytes, start, start + width),
      };
    case 'INT64':
      return {
        compare: (left, right) =>
          view.getInt32(left + 4, true) - view.getInt32(right + 4, true) ||
          view.getUint32(left, true) - view.getUint32(right, true),
        valueAt: (start) => view.getBigInt64(start, true),
      };
    default:
      return {
        compare: (left, right) => compareArrays(values, left, right),
        valueAt: (start) => new Uint8Array(bytes.subarray(start + LENGTH_BYTES, endOfValue(view, start, width))),
      };
  }
}

export function boundsOf(values: PlainValues, type: SchemaElement['type']): { min_value?: Bound; max_value?: Bound } {
  const { view, count, width } = values;
  const { compare, valueAt } = orderOf(values, type);
  let [least, greatest] = [0, 0];
  for (let index = 0, start = 0; index < count; index++, start = endOfValue(view, start, width)) {
    // Bounds that leave NaN out make readers such as DuckDB skip rows that a query asks for.
    if (type === 'DOUBLE' && Number.isNaN(view.getFloat64(start, true))) return {};
    if (compare(start, greatest) > 0) greatest = start;
    else if (compare(start, least) < 0) least = start;
  }
  if (count === 0 || [least, greatest].some((start) => endOfValue(view, start, width) - start > MOST_BYTES)) return {};
  const [min, max] = [valueAt(least), valueAt(greatest)];
  // The format has either zero stand for both.
  return { min_value: min === 0 ? -0 : min, max_value: max === 0 ? 0 : max };
}
