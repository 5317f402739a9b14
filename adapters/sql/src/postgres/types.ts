import type { Field, FieldType } from '@decant/core';
import { integerRange } from '../columns/misfits.ts';
import type { NativeType } from '../contracts.ts';

export const MICROSECONDS = 6;
const MOST_PRECISION = 1000;
const MOST_LENGTH = 10_485_760;

/** By the names that `format_type` gives, without their modifiers. Any other type is read and written as its text. */
const TYPES: Readonly<Record<string, NativeType>> = {
  text: { type: 'string' },
  'character varying': { type: 'string' },
  character: { type: 'string' },
  name: { type: 'string', maxLength: 63 },
  '"char"': { type: 'string', maxLength: 1 },
  uuid: { type: 'string' },
  smallint: { type: 'integer', range: integerRange(2) },
  integer: { type: 'integer', range: integerRange(4) },
  bigint: { type: 'integer', range: integerRange(8) },
  numeric: { type: 'decimal' },
  money: { type: 'decimal' },
  real: { type: 'float', isSingle: true },
  'double precision': { type: 'float' },
  boolean: { type: 'boolean' },
  date: { type: 'date' },
  'time without time zone': { type: 'time', scale: MICROSECONDS },
  'timestamp without time zone': { type: 'datetime', scale: MICROSECONDS },
  'timestamp with time zone': { type: 'timestamp', scale: MICROSECONDS },
  json: { type: 'json' },
  jsonb: { type: 'json' },
  bytea: { type: 'binary' },
};

const OWN_TYPES: Readonly<Record<FieldType, readonly string[]>> = {
  string: ['text'],
  integer: ['bigint', 'numeric'],
  decimal: ['numeric'],
  float: ['double precision'],
  boolean: ['boolean'],
  date: ['date'],
  time: ['time without time zone', 'text'],
  datetime: ['timestamp without time zone', 'text'],
  timestamp: ['timestamp with time zone', 'text'],
  // Unlike jsonb, it keeps the order of keys, and takes \u0000.
  json: ['json'],
  binary: ['bytea'],
};

/** A source's own types that every PostgreSQL database has, and that a new column therefore keeps. */
const PORTABLE = /^(smallint|integer|real|jsonb|uuid|inet|cidr|macaddr|interval|xml|tsvector|time with time zone)$/;

/** An array whose items JSON can show. */
export function isArray(type: string): boolean {
  const item = /^(.*?)\[\]$/.exec(type)?.[1].replace(/\(\d+(,\d+)?\)/, '');
  return item !== undefined && Object.hasOwn(TYPES, item) && TYPES[item].type !== 'json' && item !== 'money';
}

export function nativeType(type: string): NativeType {
  if (isArray(type)) return { type: 'json' };
  const [modifier = '', first, second = '0'] = /\((\d+)(?:,(-?\d+))?\)/.exec(type) ?? [];
  const name = type.replace(modifier, '');
  if (!Object.hasOwn(TYPES, name)) return { type: 'string' };
  const native = TYPES[name];
  if (!modifier) return native;
  if (native.type === 'string') return { ...native, maxLength: Number(first) };
  if (native.type === 'decimal') return { ...native, precision: Number(first), scale: Number(second) };
  return { ...native, scale: Number(first) };
}

function declaredType({
  type,
  precision,
  scale = 0,
  maxLength,
  nativeType: own = '',
  inferred,
}: Field): string | undefined {
  if (inferred) return undefined;
  if ((PORTABLE.test(own) || isArray(own)) && nativeType(own).type === type) return own;
  if (type === 'string' && maxLength && maxLength <= MOST_LENGTH) return `character varying(${maxLength})`;
  const isSized = type === 'decimal' && precision && precision <= MOST_PRECISION && scale >= 0 && scale <= precision;
  return isSized ? `numeric(${precision},${scale})` : undefined;
}

export function typesFor(field: Field): string[] {
  const declared = declaredType(field);
  return [...(declared ? [declared] : []), ...OWN_TYPES[field.type]];
}
