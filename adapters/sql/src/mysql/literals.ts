// Values as SQL, for a session whose sql_mode allows backslash escapes.
import { type Column, comparableTime, textOf, type Value, withoutExponent } from '@decant/core';
import { plainTexts } from '../columns/cells.ts';
import type { SqlColumn } from '../contracts.ts';
import { nativeType } from './types.ts';

const SPECIAL = /['\\\0]/;

export function backQuoted(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export function literal(text: string): string {
  return `'${SPECIAL.test(text) ? text.replace(/['\\]/g, '$&$&').replaceAll('\0', '\\0') : text}'`;
}

function spellerFor({ field }: SqlColumn): (value: NonNullable<Value>) => string {
  switch (field.type) {
    case 'boolean':
      return (value) => (value ? '1' : '0');
    // A number with an exponent is a double, and one without is exact.
    case 'float':
      return (value) => (value as number).toExponential();
    case 'integer':
    case 'decimal':
      return (value) => withoutExponent(textOf(value));
    case 'binary':
      return (value) => `x'${Buffer.from(value as Uint8Array).toString('hex')}'`;
    case 'date':
      return (value) => literal(value as string);
    // Without trailing zeros, which would draw a warning if there were more than six digits.
    default:
      return (value) =>
        literal(
          (value as string).length > 19 || field.type === 'time'
            ? comparableTime(value as string, field.type)
            : (value as string),
        );
  }
}

export function literalsOf(column: SqlColumn, cells: Column): string[] {
  const { type } = nativeType(column.type);
  if (type === 'string' || type === 'json')
    return plainTexts(cells, column.field).map((text) => (text === null ? 'NULL' : literal(text)));
  const spell = spellerFor(column);
  return cells.values().map((value) => (value === null ? 'NULL' : spell(value)));
}
