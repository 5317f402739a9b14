// SQLite has no type for times, so what a DATETIME column holds is up to the program that filled it.
import { type FieldType, scanTimeText, TIME } from '@decant/core';
import type { SqlColumn, TimeStyle } from '../contracts.ts';
import { doubleQuoted } from '../standard-sql.ts';
import type { Handle } from './file.ts';
import { nativeType } from './types.ts';

const SAMPLE_ROWS = 1000;

function styleOf(samples: readonly string[]): TimeStyle | undefined {
  const fractions = samples.map((text) => /\.(\d+)/.exec(text)?.[1] ?? '');
  const isPadded =
    fractions.every(({ length }) => length === fractions[0].length) && fractions.some((digits) => digits.endsWith('0'));
  const isSpaced = samples[0][10] === ' ';
  return isSpaced || isPadded ? { isSpaced, fractionDigits: isPadded ? fractions[0].length : 0 } : undefined;
}

function typeOf(samples: readonly unknown[]): FieldType | undefined {
  if (samples.every((value) => typeof value === 'number')) return samples.every(Number.isInteger) ? 'integer' : 'float';
  const kinds = new Set(
    samples
      .map((value) => (typeof value === 'string' ? scanTimeText(value) : -1))
      .map((shape) => (shape < 0 ? shape : shape & TIME.kindMask)),
  );
  if (kinds.size > 1) return undefined;
  return kinds.has(TIME.datetime) ? 'datetime' : kinds.has(TIME.timestamp) ? 'timestamp' : undefined;
}

/** A column of times, with the type and the spelling of its first values. New ones must match to compare with them. */
export function asItIsUsed(handle: Handle, table: string, column: SqlColumn): SqlColumn {
  const { type } = nativeType(column.type);
  if (type !== 'datetime' && type !== 'timestamp') return column;
  const name = doubleQuoted(column.name);
  const sql = `SELECT value FROM (SELECT ${name} AS value FROM main.${doubleQuoted(table)} LIMIT ${SAMPLE_ROWS}) WHERE value NOT NULL`;
  const samples = handle.prepare(sql).pluck().all();
  const held = samples.length > 0 ? typeOf(samples) : undefined;
  if (held === undefined) return column;
  const timeStyle = typeof samples[0] === 'string' ? styleOf(samples as string[]) : undefined;
  return { ...column, timeStyle, field: { ...column.field, type: held } };
}

/** Respells an ISO time. It never drops a digit. */
export function inStyle(iso: string, { isSpaced, fractionDigits }: TimeStyle): string {
  const [, fraction = '', zone] = /^(?:\.(\d+))?(.*)$/.exec(iso.slice(19)) ?? [];
  const digits = fraction.padEnd(fractionDigits, '0');
  return `${iso.slice(0, 10)}${isSpaced ? ' ' : 'T'}${iso.slice(11, 19)}${digits && `.${digits}`}${zone}`;
}
