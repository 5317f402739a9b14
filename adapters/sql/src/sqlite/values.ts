// Between Decant's values and those that better-sqlite3 binds and returns.
import {
  type Column,
  comparableTime,
  DOUBLE_DIGITS,
  decimalFrom,
  isNumeric,
  isTemporal,
  parseJson,
  parsePlain,
  stringifyJson,
  textOf,
  type Value,
  withoutExponent,
} from '@decant/core';
import { isShortNumber, plainTexts, rowsWhere, shorterThan } from '../columns/cells.ts';
import type { SqlColumn, SqlValue } from '../contracts.ts';
import { inStyle } from './time-style.ts';
import { affinityOf, INTEGER_RANGE, nativeType } from './types.ts';

/** Stands for a value that the column would change. */
const MISFIT = undefined;
export type Bound = SqlValue | typeof MISFIT;
type Binder = (value: NonNullable<Value>) => Bound;

/** Text that a column of numeric affinity turns into a number. */
const LOOKS_NUMERIC = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

function boundInteger(integer: bigint): Bound {
  return integer >= INTEGER_RANGE[0] && integer <= INTEGER_RANGE[1] ? integer : MISFIT;
}

function isBoundAsItIs(value: Value): boolean {
  return typeof value === 'number' ? Math.abs(value) <= Number.MAX_SAFE_INTEGER : value === null;
}

function boundNumber(value: NonNullable<Value>): Bound {
  if (isBoundAsItIs(value)) return value as number;
  // SQLite would store such a double as the integer that it is in binary, which has other digits.
  const digits = withoutExponent(textOf(value));
  const integer = /^-?\d+$/.test(digits) ? boundInteger(BigInt(digits)) : MISFIT;
  // NaN would be stored as null.
  return integer ?? (typeof value === 'number' && !Number.isNaN(value) ? value : MISFIT);
}

/** For a column that keeps each value's own type. Every JS number would be bound as REAL. */
function boundScalar(value: NonNullable<Value>, isNumericColumn: boolean): Bound {
  if (typeof value === 'string') return isNumericColumn && LOOKS_NUMERIC.test(value) ? MISFIT : value;
  if (value instanceof Uint8Array) return value;
  return Number.isSafeInteger(value) ? BigInt(value as number) : boundNumber(value);
}

/** For a column declared as JSON, which has numeric affinity. */
function boundJson(value: NonNullable<Value>): Bound {
  const text = stringifyJson(value);
  return LOOKS_NUMERIC.test(text) ? boundNumber(value) : text;
}

/** SQLite compares times as text, so they follow the column's spelling, and a key has only one. */
function timeBinderFor({ field: { type, primaryKey }, timeStyle }: SqlColumn): Binder | undefined {
  if (!primaryKey && !timeStyle) return undefined;
  return (value) => {
    const iso = primaryKey
      ? comparableTime(value as string, type) + (type === 'timestamp' ? 'Z' : '')
      : (value as string);
    return timeStyle ? inStyle(iso, timeStyle) : iso;
  };
}

function binderFor(column: SqlColumn): Binder | undefined {
  const { type, field } = column;
  const isUntyped = nativeType(type).type === undefined;
  const scalar = (value: NonNullable<Value>): Bound => boundScalar(value, affinityOf(type) === 'NUMERIC');
  switch (field.type) {
    case 'boolean':
      return isUntyped ? (value) => BigInt(value as boolean) : Number;
    case 'integer':
    case 'decimal':
      return isUntyped ? scalar : boundNumber;
    case 'float':
      return (value) => (Number.isNaN(value) ? MISFIT : (value as number));
    case 'json':
      return field.scalars && isUntyped ? scalar : boundJson;
    case 'string':
      return isUntyped ? scalar : undefined;
    case 'time':
    case 'datetime':
    case 'timestamp':
      return timeBinderFor(column);
    default:
      return undefined;
  }
}

function isText({ type, field }: SqlColumn): boolean {
  return field.type !== 'string' && affinityOf(type) === 'TEXT';
}

export function misfits(column: SqlColumn, cells: Column): number[] {
  const { type } = column.field;
  const bind = isText(column) || isTemporal(type) || type === 'boolean' ? undefined : binderFor(column);
  const passes = type === 'integer' ? shorterThan(DOUBLE_DIGITS + 1) : isNumeric(type) ? isShortNumber : undefined;
  return bind ? rowsWhere(cells, (value) => bind(value) === MISFIT, passes) : [];
}

/** The column takes its cells' plain text as it is. */
export function isBoundAsText(column: SqlColumn): boolean {
  const { type } = column.field;
  return (type === 'string' || isTemporal(type)) && !binderFor(column);
}

/** Makes the function that gives cells as the values to bind. */
export function converterTo(column: SqlColumn): (cells: Column) => readonly Bound[] {
  if (isText(column)) return (cells) => plainTexts(cells, column.field);
  const bind = binderFor(column);
  if (!bind) return (cells) => cells.values() as readonly SqlValue[];
  return (cells) => {
    const values = cells.values();
    // Most columns of numbers are bound as they are, which spares a copy.
    if (bind === boundNumber && values.every(isBoundAsItIs)) return values as readonly SqlValue[];
    return values.map((value) => (value === null ? null : bind(value)));
  };
}

/** A stored value, whatever its column says. */
function ownValue(stored: NonNullable<SqlValue>): Value {
  if (typeof stored === 'bigint') return Number.isSafeInteger(Number(stored)) ? Number(stored) : stored;
  return stored instanceof Uint8Array ? new Uint8Array(stored) : stored;
}

/** Makes the function that reads a column's values. The core converts, or refuses, any that isn't of the field's type. */
export function readerFor({ type, field, isInferred }: SqlColumn): (stored: NonNullable<SqlValue>) => Value {
  if (isInferred) return ownValue;
  if (field.type === 'json' && nativeType(type).type !== undefined) {
    return (stored) => (typeof stored === 'string' ? parseJson(stored) : ownValue(stored));
  }
  if (affinityOf(type) === 'TEXT') return ownValue;
  switch (field.type) {
    case 'boolean':
      return (stored) => (stored === 0n || stored === 1n ? stored === 1n : ownValue(stored));
    case 'decimal':
      return (stored) => (typeof stored === 'bigint' ? decimalFrom(String(stored)) : ownValue(stored));
    case 'datetime':
    case 'timestamp':
      return (stored) =>
        typeof stored === 'string' && stored[10] === ' ' ? parsePlain(stored, field.type) : ownValue(stored);
    default:
      return ownValue;
  }
}
