// Chooses the Parquet type of a column, and turns its values into what that type stores.
import { type Column, cellTextOf, type Field, type Value } from '@decant/core';
import type { SchemaElement } from 'hyparquet-writer';
import { type Extent, numeralsOf } from './extent.ts';
import type { Physical } from './leaves.ts';
import { daysOfDate, ticksOf, UNIT_DIGITS } from './ticks.ts';

export type Stored = Physical | string | null;

export interface Storage {
  readonly element: Omit<SchemaElement, 'name'>;
  encode(column: Column): Stored[];
}

const INT64_DIGITS = 18;
/** The most that DuckDB, Spark and Arrow's 128-bit decimals take. */
const MOST_DIGITS = 38;

function each(convert: (value: NonNullable<Value>) => Stored): Storage['encode'] {
  return (column) => column.values().map((value) => (value === null ? null : convert(value)));
}

export function textStorage(field: Field): Storage {
  return {
    element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
    encode: each((value) => cellTextOf(value, field)),
  };
}

function unscaled(numeral: string, scale: number): bigint {
  const [whole, fraction = ''] = numeral.split('.');
  return BigInt(whole + fraction.padEnd(scale, '0'));
}

function decimalStorage(field: Field, extent: Extent): Storage | undefined {
  const scale = Math.max(extent.scale, field.scale ?? 0);
  const needed = extent.whole + scale;
  if (extent.hasOddity || needed > MOST_DIGITS) return undefined;
  const { precision: declared = 0 } = field;
  const roomy = needed <= INT64_DIGITS && declared <= INT64_DIGITS ? INT64_DIGITS : MOST_DIGITS;
  const precision = declared >= Math.max(needed, 1) && declared <= MOST_DIGITS ? declared : roomy;
  return {
    element: {
      ...(precision <= INT64_DIGITS ? { type: 'INT64' } : { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 }),
      converted_type: 'DECIMAL',
      logical_type: { type: 'DECIMAL', precision, scale },
      precision,
      scale,
    },
    encode: (column) => numeralsOf(column).map((numeral) => (numeral === null ? null : unscaled(numeral, scale))),
  };
}

function timeStorage({ type }: Field, extent: Extent): Storage | undefined {
  const unit = extent.scale <= UNIT_DIGITS.MICROS ? 'MICROS' : 'NANOS';
  if (extent.hasOddity || extent.scale > UNIT_DIGITS[unit] || (unit === 'NANOS' && !extent.fitsNanoseconds))
    return undefined;
  const logical_type = {
    type: type === 'time' ? 'TIME' : 'TIMESTAMP',
    isAdjustedToUTC: type === 'timestamp',
    unit,
  } as const;
  return { element: { type: 'INT64', logical_type }, encode: each((iso) => ticksOf(String(iso), unit)) };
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
      return { element: { type: 'BOOLEAN' }, encode: each(Boolean) };
    case 'float':
      return { element: { type: 'DOUBLE' }, encode: each(Number) };
    case 'binary':
      return { element: { type: 'BYTE_ARRAY' }, encode: each((bytes) => bytes as Uint8Array) };
    case 'integer':
      if (!extent.fitsInt64) return decimalStorage(field, extent);
      return { element: { type: 'INT64' }, encode: each((whole) => BigInt(whole as number | bigint)) };
    case 'decimal':
      return decimalStorage(field, extent);
    case 'date':
      return {
        element: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
        encode: each((date) => daysOfDate(String(date))),
      };
    default:
      return timeStorage(field, extent);
  }
}
