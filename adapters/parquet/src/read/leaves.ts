// What a primitive Parquet value means. hyparquet's own conversions round decimals and times, so it is asked for none.
import { isUtf8 } from 'node:buffer';
import {
  type Column,
  DAY_SECONDS,
  DataError,
  type Field,
  type FieldType,
  LIMITS,
  NULL_BOUND,
  numberTooLong,
  parseJson,
  shortestSingle,
  type TextBuffer,
  TextColumn,
  type Value,
  ValueColumn,
} from '@decant/core';
import type { SchemaElement } from 'hyparquet';
import { DEFAULT_PARSERS, parseFloat16 } from 'hyparquet/src/convert.js';
import { bigEndianOf, int64At, widthOf } from '../plain.ts';
import { UNIT_DIGITS, type Unit } from '../units.ts';
import { type Moment, putDate, putDatetime, putNumber, putTime, type Speller, spelled } from './spell.ts';
import type { Slices } from './values.ts';

export interface Leaf {
  readonly field: Pick<Field, 'type' | 'precision' | 'scale'>;
  read(stored: Slices): Column;
}

type Whole = (stored: TextBuffer, start: number, end: number) => number | bigint;

const JULIAN_DAY_OF_1970 = 2_440_588;
const MOST_DECIMAL_BYTES = Math.floor(LIMITS.digits / Math.log10(256));
const UPPER_Z = 0x5a;
const HALF_WORD = 2 ** 16;

function textLeaf(field: Leaf['field'], spell: Speller): Leaf {
  return { field, read: (stored) => spelled(stored, field.type, spell) };
}

function valueLeaf(type: FieldType, valueAt: (stored: TextBuffer, start: number, end: number) => Value): Leaf {
  const read = ({ text, bounds }: Slices): Column => {
    const values = new Array<Value>(bounds.length / 2);
    for (let at = 0; at < bounds.length; at += 2) {
      values[at / 2] = bounds[at] === NULL_BOUND ? null : valueAt(text, bounds[at], bounds[at + 1]);
    }
    return new ValueColumn(values);
  };
  return { field: { type }, read };
}

function checkUtf8(bytes: Buffer): void {
  if (!isUtf8(bytes)) throw new DataError('BAD_ENCODING', 'A string in it is not valid UTF-8.');
}

function stringLeaf(): Leaf {
  let checked: TextBuffer | undefined;
  const read = ({ text, bounds }: Slices): Column => {
    if (text !== checked) checkUtf8(text.bytes);
    checked = text;
    return new TextColumn(text, { bounds, first: 0, step: 2, length: bounds.length / 2 }, 'string');
  };
  return { field: { type: 'string' }, read };
}

function stringAt(stored: TextBuffer, start: number, end: number): string {
  checkUtf8(stored.bytes.subarray(start, end));
  return stored.decode(start, end);
}

function durationAt({ view }: TextBuffer, start: number): string {
  const [months, days, milliseconds] = [0, 4, 8].map((offset) => view.getUint32(start + offset, true));
  return `P${months}M${days}DT${milliseconds / 1000}S`;
}

const int32: Whole = ({ view }, start) => view.getInt32(start, true);
const uint32: Whole = ({ view }, start) => view.getUint32(start, true);

const int64: Whole = ({ view }, start) => {
  const whole = int64At(view, start);
  return Math.abs(whole) <= Number.MAX_SAFE_INTEGER ? whole : view.getBigInt64(start, true);
};

const uint64: Whole = (stored, start, end) =>
  stored.view.getInt8(start + 7) < 0 ? stored.view.getBigUint64(start, true) : int64(stored, start, end);

const bigEndian: Whole = ({ bytes }, start, end) => {
  if (end - start > MOST_DECIMAL_BYTES) throw numberTooLong({});
  let whole = start < end && bytes[start] >= 0x80 ? -1 : 0;
  for (let at = start; at < end; at++) whole = whole * 256 + bytes[at];
  // The margin is for the last byte, which is added to a product that must itself be exact.
  return Math.abs(whole) < Number.MAX_SAFE_INTEGER - 256 ? whole : bigEndianOf(bytes, start, end);
};

function numberLeaf(field: Leaf['field'], wholeAt: Whole): Leaf {
  const { scale = 0 } = field;
  return textLeaf(field, (out, stored, start, end) => putNumber(out, wholeAt(stored, start, end), scale));
}

function decimalLeaf(element: SchemaElement): Leaf {
  const { precision, scale = 0 } = element.logical_type?.type === 'DECIMAL' ? element.logical_type : element;
  const isCount = (digits = 0): boolean => Number.isInteger(digits) && digits >= 0 && digits <= LIMITS.digits;
  if (!isCount(precision) || !isCount(scale)) throw numberTooLong({ field: element.name });
  const wholeAt = element.type === 'INT32' ? int32 : element.type === 'INT64' ? int64 : bigEndian;
  return numberLeaf({ type: 'decimal', precision, scale }, wholeAt);
}

/** Reads ticks into one `Moment`, over and over. */
function momentReader(type: SchemaElement['type'], unit: Unit): (stored: TextBuffer, start: number) => Moment {
  const moment: Moment = { seconds: 0, ticks: 0, digits: UNIT_DIGITS[unit] };
  const perSecond = 10 ** moment.digits;
  // Long division, since 64 bits of ticks are more than a double holds.
  const bringDown = (next: number): void => {
    const dividend = moment.ticks * HALF_WORD + next;
    const quotient = Math.floor(dividend / perSecond);
    moment.seconds = moment.seconds * HALF_WORD + quotient;
    moment.ticks = dividend - quotient * perSecond;
  };
  return ({ view }, start) => {
    moment.seconds = moment.ticks = 0;
    bringDown(view.getInt32(type === 'INT32' ? start : start + 4, true));
    if (type === 'INT32') return moment;
    bringDown(view.getUint16(start + 2, true));
    bringDown(view.getUint16(start, true));
    if (type === 'INT96') moment.seconds += (view.getInt32(start + 8, true) - JULIAN_DAY_OF_1970) * DAY_SECONDS;
    return moment;
  };
}

function timeLeaf(type: 'time' | 'datetime' | 'timestamp', element: SchemaElement, unit: Unit): Leaf {
  const momentAt = momentReader(element.type, unit);
  if (type === 'time') return textLeaf({ type }, (out, stored, start) => putTime(out, momentAt(stored, start)));
  return textLeaf({ type }, (out, stored, start) => {
    const isValid = putDatetime(out, momentAt(stored, start));
    if (isValid && type === 'timestamp') out.byte(UPPER_Z);
    return isValid;
  });
}

function physicalLeaf(element: SchemaElement): Leaf {
  const { type, logical_type: logical, converted_type: converted } = element;
  const isUnsigned = logical?.type === 'INTEGER' ? !logical.isSigned : (converted?.startsWith('UINT') ?? false);
  switch (type) {
    case 'BOOLEAN':
      return textLeaf({ type: 'boolean' }, (out, { bytes }, start) => {
        out.text(bytes[start] ? 'true' : 'false');
        return true;
      });
    case 'INT32':
      return numberLeaf({ type: 'integer' }, isUnsigned ? uint32 : int32);
    case 'INT64':
      return numberLeaf({ type: 'integer' }, isUnsigned ? uint64 : int64);
    case 'INT96':
      // It doesn't say whether it is an instant, and writers differ.
      return timeLeaf('datetime', element, 'NANOS');
    case 'FLOAT':
      return valueLeaf('float', ({ view }, start) => shortestSingle(view.getFloat32(start, true)));
    case 'DOUBLE':
      return valueLeaf('float', ({ view }, start) => view.getFloat64(start, true));
    default:
      return valueLeaf('binary', ({ bytes }, start, end) => new Uint8Array(bytes.subarray(start, end)));
  }
}

/** The physical types that an annotation may stand on. A number is the width of a fixed array. */
const STORED_AS: Partial<Record<string, RegExp>> = {
  STRING: /BYTE_ARRAY/,
  UTF8: /BYTE_ARRAY/,
  ENUM: /BYTE_ARRAY/,
  JSON: /BYTE_ARRAY/,
  UUID: /FIXED.* 16$/,
  INTERVAL: /FIXED.* 12$/,
  FLOAT16: /FIXED.* 2$/,
  DECIMAL: /INT32|INT64|BYTE_ARRAY/,
  DATE: /INT32/,
  TIME: /INT32|INT64/,
  TIME_MILLIS: /INT32/,
  TIME_MICROS: /INT64/,
  TIMESTAMP: /INT64/,
  TIMESTAMP_MILLIS: /INT64/,
  TIMESTAMP_MICROS: /INT64/,
};

/** The logical type says most. Older files have only the converted type. */
export function leafOf(element: SchemaElement): Leaf {
  const { type, logical_type: logical, converted_type: converted } = element;
  const kind = logical?.type ?? converted;
  const unit = logical?.type && 'unit' in logical ? logical.unit : converted?.endsWith('MILLIS') ? 'MILLIS' : 'MICROS';
  if (STORED_AS[String(kind)]?.test(`${type} ${widthOf(element)}`) === false) {
    throw new DataError('BAD_SYNTAX', `Parquet has no ${kind} that is stored as ${type}.`, { field: element.name });
  }
  switch (kind) {
    case 'STRING':
    case 'UTF8':
    case 'ENUM':
      return type === 'BYTE_ARRAY' ? stringLeaf() : valueLeaf('string', stringAt);
    case 'UUID':
      return valueLeaf('string', ({ bytes }, start, end) => DEFAULT_PARSERS.uuidFromBytes(bytes.subarray(start, end)));
    case 'INTERVAL':
      return valueLeaf('string', durationAt);
    case 'JSON':
      return valueLeaf('json', (stored, start, end) => parseJson(stringAt(stored, start, end)));
    case 'FLOAT16':
      return valueLeaf('float', ({ bytes }, start, end) => parseFloat16(bytes.subarray(start, end)) ?? null);
    case 'DECIMAL':
      return decimalLeaf(element);
    case 'DATE':
      return textLeaf({ type: 'date' }, (out, { view }, start) => putDate(out, view.getInt32(start, true)));
    case 'TIME':
    case 'TIME_MILLIS':
    case 'TIME_MICROS':
      return timeLeaf('time', element, unit);
    case 'TIMESTAMP':
    case 'TIMESTAMP_MILLIS':
    case 'TIMESTAMP_MICROS':
      return timeLeaf(
        logical?.type !== 'TIMESTAMP' || logical.isAdjustedToUTC ? 'timestamp' : 'datetime',
        element,
        unit,
      );
    default:
      return physicalLeaf(element);
  }
}
