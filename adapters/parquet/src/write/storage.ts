// Chooses the Parquet type of a column, and writes its values as that type, in PLAIN.
import {
  type ByteWriter,
  type Column,
  daysAt,
  type Field,
  fractionAt,
  NULL_BOUND,
  readShortNumber,
  secondsAt,
  shortNumber,
  type TextBuffer,
  type Value,
  withoutExponent,
} from '@decant/core';
import type { SchemaElement } from 'hyparquet-writer';
import { HIGH_WORD, LENGTH_BYTES } from '../plain.ts';
import { UNIT_DIGITS } from '../units.ts';
import { cellsOf, packValues } from './cells.ts';
import { type Extent, INT64_DIGITS } from './extent.ts';

export interface Storage {
  readonly element: Omit<SchemaElement, 'name'>;
  /** Adds the values to `out`, sets the levels of their rows to 1, and says how many there were. */
  append(column: Column, out: ByteWriter, levels: Uint8Array): number;
}

/** It may count on room for a value of any fixed width. */
type PutCell = (out: ByteWriter, text: TextBuffer, start: number, end: number) => void;

/** The most that DuckDB, Spark and Arrow's 128-bit decimals take. */
const MOST_DIGITS = 38;
const WIDE_BYTES = 16;
/** Below this, a loop is faster than a call to copy. */
const SHORT_CELL = 128;
const POWERS_OF_TEN = Float64Array.from({ length: INT64_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

function eachCell(field: Field, put: PutCell): Storage['append'] {
  return (column, out, levels) => {
    const { text, bounds, first, step, length, holdsStrings } = cellsOf(column, field);
    let count = 0;
    for (let row = 0, at = first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end && (start === NULL_BOUND || !holdsStrings)) continue;
      out.reserve(WIDE_BYTES + end - start);
      put(out, text, start, end);
      levels[row] = 1;
      count++;
    }
    return count;
  };
}

function eachValue(put: (out: ByteWriter, value: Value) => void): Storage['append'] {
  return (column, out, levels) => {
    const values = column.values();
    let count = 0;
    for (let row = 0; row < values.length; row++) {
      if (values[row] === null) continue;
      out.reserve(WIDE_BYTES);
      put(out, values[row]);
      levels[row] = 1;
      count++;
    }
    return count;
  };
}

const putText: PutCell = (out, { bytes, view: input }, start, end) => {
  const { view } = out;
  const to = out.length + LENGTH_BYTES;
  view.setUint32(out.length, end - start, true);
  if (end - start >= SHORT_CELL) bytes.copy(out.bytes, to, start, end);
  else for (let at = start; at < end; at += 4) view.setInt32(to + at - start, input.getInt32(at, true), true);
  out.length = to + end - start;
};

function putBytes(out: ByteWriter, value: Value): void {
  const bytes = value as Uint8Array;
  out.reserve(LENGTH_BYTES + bytes.length);
  out.view.setUint32(out.length, bytes.length, true);
  out.bytes.set(bytes, out.length + LENGTH_BYTES);
  out.length += LENGTH_BYTES + bytes.length;
}

function putDouble(out: ByteWriter, value: Value): void {
  out.view.setFloat64(out.length, value as number, true);
  out.length += 8;
}

const putDays: PutCell = (out, { bytes }, start) => {
  out.view.setInt32(out.length, daysAt(bytes, start), true);
  out.length += 4;
};

/** A number must be a safe integer. */
function putInt64(out: ByteWriter, whole: number | bigint): void {
  if (typeof whole === 'bigint') out.view.setBigInt64(out.length, whole, true);
  else {
    out.view.setInt32(out.length, whole | 0, true);
    out.view.setInt32(out.length + 4, Math.floor(whole / HIGH_WORD), true);
  }
  out.length += 8;
}

function unscaledAt(text: TextBuffer, start: number, end: number, scale: number): bigint {
  const [whole, fraction = ''] = withoutExponent(text.decode(start, end)).split('.');
  return BigInt(whole + fraction.padEnd(scale, '0'));
}

function narrowNumber(scale: number): PutCell {
  return (out, text, start, end) => {
    const isShort = !Number.isNaN(readShortNumber(text.bytes, start, end));
    const unscaled = shortNumber[0] * POWERS_OF_TEN[scale - shortNumber[1]];
    if (isShort && Math.abs(unscaled) <= Number.MAX_SAFE_INTEGER) putInt64(out, unscaled);
    else putInt64(out, unscaledAt(text, start, end, scale));
  };
}

function wideNumber(scale: number): PutCell {
  return (out, text, start, end) => {
    const unscaled = unscaledAt(text, start, end, scale);
    out.view.setBigInt64(out.length, unscaled >> 64n);
    out.view.setBigInt64(out.length + 8, unscaled);
    out.length += WIDE_BYTES;
  };
}

export function textStorage(field: Field): Storage {
  const append = eachCell(field, putText);
  const isAsWritten = field.type === 'string' || field.type === 'json';
  return {
    element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
    append: (column, out, levels) => append(isAsWritten ? column : packValues(column, field), out, levels),
  };
}

function decimalStorage(field: Field, extent: Extent): Storage | undefined {
  const scale = Math.max(extent.scale, field.scale ?? 0);
  const needed = extent.whole + scale;
  if (extent.hasOddity || needed > MOST_DIGITS) return undefined;
  const { precision: declared = 0 } = field;
  const roomy = needed <= INT64_DIGITS && declared <= INT64_DIGITS ? INT64_DIGITS : MOST_DIGITS;
  const precision = declared >= Math.max(needed, 1) && declared <= MOST_DIGITS ? declared : roomy;
  const isNarrow = precision <= INT64_DIGITS;
  return {
    element: {
      ...(isNarrow ? { type: 'INT64' } : { type: 'FIXED_LEN_BYTE_ARRAY', type_length: WIDE_BYTES }),
      converted_type: 'DECIMAL',
      logical_type: { type: 'DECIMAL', precision, scale },
      precision,
      scale,
    },
    append: eachCell(field, isNarrow ? narrowNumber(scale) : wideNumber(scale)),
  };
}

function timeStorage(field: Field, extent: Extent): Storage | undefined {
  const unit = extent.scale <= UNIT_DIGITS.MICROS ? 'MICROS' : 'NANOS';
  const digits = UNIT_DIGITS[unit];
  if (extent.hasOddity || extent.scale > digits || (unit === 'NANOS' && !extent.fitsNanoseconds)) return undefined;
  const perSecond = POWERS_OF_TEN[digits];
  const putTicks: PutCell = (out, { bytes }, start, end) => {
    const seconds = secondsAt(bytes, start, end);
    const fraction = fractionAt(bytes, start, end, digits);
    if ((Math.abs(seconds) + 1) * perSecond <= Number.MAX_SAFE_INTEGER) putInt64(out, seconds * perSecond + fraction);
    else putInt64(out, BigInt(seconds) * BigInt(perSecond) + BigInt(fraction));
  };
  const type = field.type === 'time' ? 'TIME' : 'TIMESTAMP';
  return {
    element: { type: 'INT64', logical_type: { type, isAdjustedToUTC: field.type === 'timestamp', unit } },
    append: eachCell(field, putTicks),
  };
}

/** Nothing, if Parquet has no type that holds every value. */
export function storageFor(field: Field, extent: Extent): Storage | undefined {
  switch (field.type) {
    case 'string':
      return textStorage(field);
    case 'json':
      return {
        ...textStorage(field),
        element: { type: 'BYTE_ARRAY', converted_type: 'JSON', logical_type: { type: 'JSON' } },
      };
    case 'boolean':
      return { element: { type: 'BOOLEAN' }, append: eachValue((out, value) => out.byte(value ? 1 : 0)) };
    case 'float':
      return { element: { type: 'DOUBLE' }, append: eachValue(putDouble) };
    case 'binary':
      return { element: { type: 'BYTE_ARRAY' }, append: eachValue(putBytes) };
    case 'integer':
      if (!extent.fitsInt64 || extent.hasOddity) return decimalStorage(field, extent);
      return { element: { type: 'INT64' }, append: eachCell(field, narrowNumber(0)) };
    case 'decimal':
      return decimalStorage(field, extent);
    case 'date':
      return {
        element: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
        append: eachCell(field, putDays),
      };
    default:
      return timeStorage(field, extent);
  }
}
