// What MySQL changes or refuses, even in strict mode.
import { type Column, Decimal, isPlainObject, parseNumeral, textOf, type Value } from '@decant/core';
import { isShortNumber, rowsBeyondCalendar, rowsWhere } from '../columns/cells.ts';
import { integerRange } from '../columns/misfits.ts';
import type { SqlColumn } from '../contracts.ts';
import { byteLimitOf, membersOf, nativeType, partsOf } from './types.ts';

const FIRST_YEAR = 1901;
const [LEAST_JSON_INTEGER] = integerRange(8);
const [, GREATEST_JSON_INTEGER] = integerRange(8, false);

function hasLongNumber(value: Value): boolean {
  if (typeof value === 'bigint') return value < LEAST_JSON_INTEGER || value > GREATEST_JSON_INTEGER;
  return (
    value instanceof Decimal ||
    ((Array.isArray(value) || isPlainObject(value)) && Object.values(value).some(hasLongNumber))
  );
}

function scaleOf(value: NonNullable<Value>): number {
  const numeral = parseNumeral(textOf(value));
  return numeral ? numeral.digits.length - numeral.point : 0;
}

function testFor({ type, field }: SqlColumn): ((value: NonNullable<Value>) => boolean) | undefined {
  const { name, first, second } = partsOf(type);
  const byteLimit = byteLimitOf(type);
  if (byteLimit !== undefined) {
    return (value) => (value instanceof Uint8Array ? value.length : Buffer.byteLength(textOf(value))) > byteLimit;
  }
  switch (name) {
    case 'decimal':
    case 'float':
    case 'double': {
      const roundsTo = field.type === 'float' ? second : undefined;
      return (value) =>
        (typeof value === 'number' && !Number.isFinite(value)) || (roundsTo !== undefined && scaleOf(value) > roundsTo);
    }
    case 'year':
      return (value) => value !== 0 && (value as number) < FIRST_YEAR;
    // CHAR drops spaces at the end, and BINARY adds zeros.
    case 'char':
      return (value) => textOf(value).endsWith(' ');
    case 'binary':
      return (value) => (value as Uint8Array).length !== first;
    // They would take a number as a place in the list, and any case as the listed one.
    case 'enum': {
      const members = membersOf(type);
      return (value) => !members.includes(textOf(value));
    }
    // It gives its members back once each, in the order of the list.
    case 'set': {
      const members = membersOf(type);
      return (value) => {
        const parts = textOf(value).split(',');
        return members.filter((member) => parts.includes(member)).join(',') !== textOf(value);
      };
    }
    case 'json':
      return hasLongNumber;
    default:
      return undefined;
  }
}

export function misfits(column: SqlColumn, cells: Column): number[] {
  if (column.field.type === 'timestamp' && nativeType(column.type).type !== 'string') return rowsBeyondCalendar(cells);
  const fails = testFor(column);
  return fails ? rowsWhere(cells, fails, column.field.type === 'decimal' ? isShortNumber : undefined) : [];
}
