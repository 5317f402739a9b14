import {
  checkMicroseconds,
  DataError,
  Decimal,
  type FieldType,
  type SqlParameter,
  stringifyJson,
  textOf,
  type Value,
  withoutExponent,
} from '@decant/core';
import type { QueryParameter } from '@google-cloud/bigquery';
import { EXACT_DIGITS, hasAtMost } from './columns.ts';

const TYPE_NAMES: Partial<Record<FieldType, string>> = {
  float: 'FLOAT64',
  boolean: 'BOOL',
  binary: 'BYTES',
  integer: 'INT64',
  decimal: 'NUMERIC',
};

function fieldTypeOf(value: Value): FieldType {
  if (value === null || typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return 'integer';
  if (typeof value === 'number') return 'float';
  if (value instanceof Decimal) return 'decimal';
  return value instanceof Uint8Array ? 'binary' : 'json';
}

/** The narrowest, for BigQuery widens a value as needed and narrows none. */
function exactTypeOf(text: string): string {
  const fitting = Object.keys(EXACT_DIGITS).find((name) => hasAtMost(text, EXACT_DIGITS[name]));
  if (fitting) return fitting;
  throw new DataError('BAD_VALUE', `No type of BigQuery's holds ${text} exactly.`, { value: text });
}

export function parameterOf(parameter: SqlParameter): QueryParameter {
  checkMicroseconds(parameter, 'BigQuery');
  const { value, type = fieldTypeOf(value) } = parameter;
  const typed = (text: string | undefined, name = TYPE_NAMES[type] ?? type.toUpperCase()): QueryParameter => ({
    parameterType: { type: name },
    parameterValue: { value: text },
  });
  if (value === null) return typed(undefined);
  if (type === 'json') return typed(stringifyJson(value));
  if (type !== 'decimal' && !(typeof value === 'bigint' && BigInt.asIntN(64, value) !== value))
    return typed(textOf(value));
  const digits = withoutExponent(textOf(value));
  return typed(digits, exactTypeOf(digits));
}
