// What a primitive Parquet value means. hyparquet's own conversions round decimals and times, so it is asked for none.
import { DataError, type Field, integerFrom, parseJson, type Value } from '@decant/core';
import type { SchemaElement } from 'hyparquet';
import { DEFAULT_PARSERS, parseFloat16 } from 'hyparquet/src/convert.js';
import { dateOfDays, datetimeOfTicks, timeOfTicks, type Unit } from './ticks.ts';

export type Physical = boolean | number | bigint | Uint8Array;

export interface Leaf {
  readonly field: Pick<Field, 'type' | 'precision' | 'scale'>;
  /** A decimal comes as its digits, with the trailing zeros of its scale. */
  read(value: Physical): Value;
}

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const FLOAT_DIGITS = [6, 7, 8, 9];

function textOf(value: Physical): string {
  try {
    return decoder.decode(value as Uint8Array);
  } catch (cause) {
    throw new DataError('BAD_ENCODING', 'A string in it is not valid UTF-8.', { cause });
  }
}

function bytesOf(value: Physical): Buffer {
  const { buffer, byteOffset, length } = value as Uint8Array;
  return Buffer.from(buffer, byteOffset, length);
}

function wholeOf(value: Physical): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value);
  return value.length === 0 ? 0n : BigInt.asIntN(value.length * 8, BigInt(`0x${bytesOf(value).toString('hex')}`));
}

function digitsOf(unscaled: bigint, scale: number): string {
  if (scale === 0) return String(unscaled);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** The shortest number that is this same 32-bit float, as other tools print it: 0.1, and not 0.10000000149. */
function shortestFloat(value: number): number {
  for (const digits of value === 0 ? [] : FLOAT_DIGITS) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

function durationOf(value: Physical): string {
  const [months, days, milliseconds] = [0, 4, 8].map((offset) => bytesOf(value).readUInt32LE(offset));
  return `P${months}M${days}DT${milliseconds / 1000}S`;
}

function moment(unit: Unit, isInstant: boolean): Leaf {
  const zone = isInstant ? 'Z' : '';
  return {
    field: { type: isInstant ? 'timestamp' : 'datetime' },
    read: (ticks) => datetimeOfTicks(wholeOf(ticks), unit) + zone,
  };
}

function integer(bits: number, isUnsigned: boolean): Leaf {
  const read = (value: Physical): Value => {
    const whole = isUnsigned ? BigInt.asUintN(bits, wholeOf(value)) : value;
    return Number.isSafeInteger(Number(whole)) ? Number(whole) : integerFrom(String(whole));
  };
  return { field: { type: 'integer' }, read };
}

function physicalLeaf({ type, logical_type: logical, converted_type: converted }: SchemaElement): Leaf {
  const isUnsigned = logical?.type === 'INTEGER' ? !logical.isSigned : (converted?.startsWith('UINT') ?? false);
  switch (type) {
    case 'BOOLEAN':
      return { field: { type: 'boolean' }, read: Boolean };
    case 'INT32':
      return integer(32, isUnsigned);
    case 'INT64':
      return integer(64, isUnsigned);
    case 'INT96':
      // It doesn't say whether it is an instant, and writers differ.
      return moment('NANOS', false);
    case 'FLOAT':
      return { field: { type: 'float' }, read: (value) => shortestFloat(Number(value)) };
    case 'DOUBLE':
      return { field: { type: 'float' }, read: Number };
    default:
      return { field: { type: 'binary' }, read: (value) => new Uint8Array(value as Uint8Array) };
  }
}

/** The logical type says most. Older files have only the converted type. */
export function leafOf(element: SchemaElement): Leaf {
  const { logical_type: logical, converted_type: converted } = element;
  const unit = logical && 'unit' in logical ? logical.unit : converted?.endsWith('MILLIS') ? 'MILLIS' : 'MICROS';
  switch (logical?.type ?? converted) {
    case 'STRING':
    case 'UTF8':
    case 'ENUM':
      return { field: { type: 'string' }, read: textOf };
    case 'UUID':
      return { field: { type: 'string' }, read: (value) => DEFAULT_PARSERS.uuidFromBytes(value as Uint8Array) };
    case 'INTERVAL':
      return { field: { type: 'string' }, read: durationOf };
    case 'JSON':
      return { field: { type: 'json' }, read: (value) => parseJson(textOf(value)) };
    case 'FLOAT16':
      return { field: { type: 'float' }, read: (value) => parseFloat16(value as Uint8Array) ?? null };
    case 'DECIMAL': {
      const { precision, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
      return { field: { type: 'decimal', precision, scale }, read: (value) => digitsOf(wholeOf(value), scale) };
    }
    case 'DATE':
      return { field: { type: 'date' }, read: (days) => dateOfDays(Number(days)) };
    case 'TIME':
    case 'TIME_MILLIS':
    case 'TIME_MICROS':
      return { field: { type: 'time' }, read: (ticks) => timeOfTicks(wholeOf(ticks), unit) };
    case 'TIMESTAMP':
    case 'TIMESTAMP_MILLIS':
    case 'TIMESTAMP_MICROS':
      return moment(unit, logical?.type !== 'TIMESTAMP' || logical.isAdjustedToUTC);
    default:
      return physicalLeaf(element);
  }
}
