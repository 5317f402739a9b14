import type { Field, FieldType } from '../field.ts';
import { Decimal, decimalFrom, integerFrom } from './decimal.ts';
import { base64Of, numberText, parseJson, stringifyJson } from './json.ts';
import type { Value } from './value.ts';

/** A value as plain text: ISO dates, `.` as the decimal mark, base64 for bytes, JSON for what is nested. */
export function textOf(value: NonNullable<Value>): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return numberText(value);
  if (typeof value !== 'object' || value instanceof Decimal) return value.toString();
  return value instanceof Uint8Array ? base64Of(value) : stringifyJson(value);
}

/** A value for a cell of text. In a json field a string keeps its quotes, unless the field holds only scalars. */
export function cellTextOf(value: NonNullable<Value>, field: Field): string {
  return field.type === 'json' && !field.scalars ? stringifyJson(value) : textOf(value);
}

/** The value of text that is in its type's plain form. */
export function parsePlain(text: string, type: FieldType): Value {
  switch (type) {
    case 'integer':
      return integerFrom(text);
    case 'decimal':
      return decimalFrom(text);
    case 'float':
      return Number(text);
    case 'boolean':
      return text[0] === 't' || text[0] === 'T';
    case 'datetime':
    case 'timestamp':
      return text[10] === 'T' ? text : `${text.slice(0, 10)}T${text.slice(11)}`;
    case 'json':
      return parseJson(text);
    case 'binary':
      return new Uint8Array(Buffer.from(text, 'base64'));
    default:
      return text;
  }
}
