import {
  checkMicroseconds,
  comparableTime,
  DataError,
  type SqlParameter,
  stringifyJson,
  textOf,
  type Value,
  withoutExponent,
} from '@decant/core';

/** How the user's values become parameters of a statement. */
export interface Binding {
  readonly mostParameters: number;
  /** As in `SqlRunner`. */
  placeholder(parameter: SqlParameter, number: number): string;
  /** What the session binds. */
  valueOf(parameter: SqlParameter): Value;
}

/** The protocols of both servers count parameters in 16 bits. */
const MOST_IN_PROTOCOL = 65_535;

function plainValue({ value, type }: SqlParameter): Value {
  if (value === null) return null;
  if (type === 'json') return stringifyJson(value);
  return type === 'decimal' && typeof value === 'object' ? withoutExponent(textOf(value)) : value;
}

function refuse(store: string, { value }: SqlParameter): never {
  throw new DataError('BAD_VALUE', `${store} has no such number as ${value}.`, { value: String(value) });
}

export const sqliteBinding: Binding = {
  mostParameters: 32_766,
  // NaN would be bound as null.
  placeholder: (parameter) => (Number.isNaN(parameter.value) ? refuse('SQLite', parameter) : '?'),
  valueOf(parameter) {
    const value = plainValue(parameter);
    // As text, which is how a column of such integers is written.
    return typeof value === 'bigint' && BigInt.asIntN(64, value) !== value ? String(value) : value;
  },
};

export const postgresBinding: Binding = {
  mostParameters: MOST_IN_PROTOCOL,
  placeholder(parameter, number) {
    checkMicroseconds(parameter, 'PostgreSQL');
    return `$${number}`;
  },
  // A column with no zone would drop an offset, and keep the wall-clock time.
  valueOf: (parameter) => (isInstant(parameter) ? `${inUtc(parameter)}Z` : plainValue(parameter)),
};

export const mysqlBinding: Binding = {
  mostParameters: MOST_IN_PROTOCOL,
  placeholder(parameter) {
    checkMicroseconds(parameter, 'MySQL');
    return typeof parameter.value === 'number' && !Number.isFinite(parameter.value) ? refuse('MySQL', parameter) : '?';
  },
  // MySQL knows no Z, and the session's zone is UTC.
  valueOf: (parameter) => (isInstant(parameter) ? inUtc(parameter) : plainValue(parameter)),
};

function isInstant({ value, type }: SqlParameter): boolean {
  return type === 'timestamp' && value !== null;
}

function inUtc({ value }: SqlParameter): string {
  return comparableTime(String(value), 'timestamp');
}
