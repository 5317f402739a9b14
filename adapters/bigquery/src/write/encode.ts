// A value as JSON for a load job. BigQuery rounds or drops some things in silence, so those give nothing.
import {
  comparableTime,
  Decimal,
  type FieldType,
  fitsDouble,
  fractionDigitsOf,
  isNumeric,
  isPlainObject,
  isTemporal,
  type JsonValue,
  parseJson,
  scanTimeText,
  stringifyJson,
  TIME,
  TIME_TYPES,
  textOf,
  withoutExponent,
} from '@decant/core';
import { type Column, EXACT_DIGITS, hasAtMost, storedTypeOf, typeOf } from '../columns.ts';

const IN_RANGE = /^(?:(?!0000)\d{4}-\d\d-\d\d(?:T|$))?(?:(?!24)\d\d:\d\d:[0-5]\d(?:\.\d+)?)?$/;

function isInt64(text: string): boolean {
  return /^-?\d+$/.test(text) && (text.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text));
}

function fitsDigits(text: string, column: Column): boolean {
  const scale = Number(column.scale ?? 0);
  return hasAtMost(text, column.precision ? [Number(column.precision) - scale, scale] : EXACT_DIGITS[typeOf(column)]);
}

/** The JSON type keeps a number only as a 64-bit integer or a double. */
function fitsJson(value: JsonValue): boolean {
  if (typeof value === 'bigint') return isInt64(String(value));
  if (typeof value === 'string') return value.isWellFormed();
  return !(value instanceof Decimal) && (typeof value !== 'object' || Object.values(value ?? {}).every(fitsJson));
}

function isTimeOfType(value: JsonValue, type: FieldType): boolean {
  const shape = typeof value === 'string' ? scanTimeText(value) : -1;
  return shape >= 0 && !(shape & TIME.spaced) && TIME_TYPES[shape & TIME.kindMask] === type;
}

function encodeScalar(text: string, column: Column): string | undefined {
  const type = storedTypeOf(column);
  switch (type) {
    case 'integer':
      return isInt64(text) ? `"${text}"` : undefined;
    case 'decimal':
      return fitsDigits(text, column) ? `"${withoutExponent(text)}"` : undefined;
    case 'float':
      return /^(NaN|-?Infinity)$/.test(text) ? `"${text}"` : fitsDouble(text) ? text : undefined;
    case 'boolean':
      return text;
    case 'date':
    case 'time':
    case 'datetime':
    case 'timestamp': {
      const iso = comparableTime(text, type);
      return IN_RANGE.test(iso) && fractionDigitsOf(iso) <= 6
        ? `"${iso}${type === 'timestamp' ? 'Z' : ''}"`
        : undefined;
    }
    default:
      return JSON.stringify(text);
  }
}

function joined(parts: readonly (string | undefined)[], open: string, close: string): string | undefined {
  return parts.includes(undefined) ? undefined : open + parts.join(',') + close;
}

function encodeRecord(record: JsonValue, members: readonly Column[]): string | undefined {
  if (!isPlainObject(record)) return undefined;
  if (members.some(({ name = '', mode }) => mode === 'REQUIRED' && !Object.hasOwn(record, name))) return undefined;
  const pairs = Object.entries(record).map(([key, value]) => {
    const member = members.find(({ name }) => name === key);
    const json = member && encodeNested(value, member);
    return json && `${JSON.stringify(key)}:${json}`;
  });
  return joined(pairs, '{', '}');
}

function encodeNested(value: JsonValue, column: Column): string | undefined {
  // A null array would come back empty.
  if (value === null) return column.mode === 'REQUIRED' || column.mode === 'REPEATED' ? undefined : 'null';
  if (column.mode === 'REPEATED') {
    const item = { ...column, mode: 'REQUIRED' };
    return Array.isArray(value)
      ? joined(
          value.map((each) => encodeNested(each, item)),
          '[',
          ']',
        )
      : undefined;
  }
  if (typeOf(column) === 'STRUCT') return encodeRecord(value, column.fields ?? []);
  if (typeOf(column) === 'JSON') return fitsJson(value) ? stringifyJson(value) : undefined;
  const type = storedTypeOf(column);
  if (isTemporal(type) && !isTimeOfType(value, type)) return undefined;
  const isNumber = typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal;
  const isAlike = isNumeric(type)
    ? isNumber || (type === 'float' && /^(NaN|-?Infinity)$/.test(textOf(value)))
    : typeof value === (type === 'boolean' ? 'boolean' : 'string');
  return isAlike ? encodeScalar(textOf(value), column) : undefined;
}

/** `text` is the value's plain text, or its JSON if its field is json. */
export function encodeCell(text: string | null, column: Column): string | undefined {
  if (text === null) return encodeNested(null, column);
  return storedTypeOf(column) === 'json' ? encodeNested(parseJson(text), column) : encodeScalar(text, column);
}
