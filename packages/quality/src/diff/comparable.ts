import {
  type Field,
  type FieldType,
  isNumeric,
  isTemporal,
  looksLikeCode,
  parseJson,
  parsePlain,
  textOf,
  textReaderFor,
  type Value,
} from '@decant/core';
import { canonicalJson, canonicalText } from '../canonical.ts';

/** Gives values as texts that are equal exactly when the values are. */
export type Speller = (value: NonNullable<Value>) => string | null;

const PLAIN_NUMBER = /^(-?(\d+(\.\d+)?([eE][+-]?\d+)?|Infinity)|NaN)$/;

function isCalendarTime(type: FieldType): boolean {
  return isTemporal(type) && type !== 'time';
}

/** A date is its midnight, and a time with no zone is the same wall-clock time in UTC, as stores with fewer types keep them. */
function spellerOfType(type: FieldType, other: FieldType): Speller {
  if (type === 'boolean' && isNumeric(other)) return (value) => String(Number(value));
  if (type === 'json') return canonicalJson;
  if (!isCalendarTime(type) || !isCalendarTime(other) || type === other) return (value) => canonicalText(value, type);
  return (value) => (type === 'date' ? `${value}T00:00:00` : canonicalText(value, type).replace(/Z$/, ''));
}

/** Text beside a typed field, such as a column that its store could hold only as text. */
function spellerOfText({ type, spelling = {}, missingValues = [], name, unit }: Field): Speller {
  const read = textReaderFor(
    { name, type, unit, inferred: true },
    isNumeric(type) ? { decimalMark: '.', ...spelling } : spelling,
  );
  const spell = spellerOfType(type, type);
  const isSpelt = spelling.decimalMark === ',' || Boolean(spelling.groupMark ?? unit);
  const isNumber = (text: string): boolean => (isSpelt || PLAIN_NUMBER.test(text)) && !looksLikeCode(text);
  return (value) => {
    const text = textOf(value);
    if (missingValues.includes(text)) return null;
    const isOnlyText = (isNumeric(type) && !isNumber(text)) || (type === 'boolean' && !/^(true|false)$/i.test(text));
    const plain = isOnlyText ? undefined : read(text);
    return typeof plain === 'string' ? spell(parsePlain(plain, type) ?? 'null') : text;
  };
}

/** A cell of text holds a scalar as it is, and anything else as JSON. */
function jsonInText(text: string): string | null {
  try {
    const value = parseJson(text);
    return value === null ? null : canonicalJson(value);
  } catch {
    return JSON.stringify(text);
  }
}

export function spellerFor(own: Field, other: Field): Speller {
  if (own.unit && other.unit && own.unit !== other.unit)
    return (value) => `${canonicalText(value, own.type)} ${own.unit}`;
  if (own.type === 'string' && other.type === 'json') return (value) => jsonInText(textOf(value));
  if (own.type === 'json' && other.type === 'string')
    return (value) => (typeof value === 'string' && own.scalars ? jsonInText(value) : canonicalJson(value));
  if (own.type === 'string' && other.type !== 'string') return spellerOfText(other);
  if (own.type === 'json' || other.type === 'json') return canonicalJson;
  return spellerOfType(own.type, other.type);
}
