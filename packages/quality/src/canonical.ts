// One spelling for each value, so that equal values are equal text whichever store they came from.
import {
  comparableTime,
  Decimal,
  type FieldType,
  isPlainObject,
  isTemporal,
  textOf,
  type Value,
  withoutExponent,
} from '@decant/core';

export function canonicalNumber(text: string): string {
  const plain = withoutExponent(text);
  let end = plain.length;
  if (plain.includes('.')) {
    while (plain[end - 1] === '0') end--;
    if (plain[end - 1] === '.') end--;
  }
  const short = plain.slice(0, end);
  return short === '-0' ? '0' : short;
}

/** Instants are given in UTC. */
export function canonicalTime(iso: string, type: FieldType): string {
  return comparableTime(iso, type) + (type === 'timestamp' ? 'Z' : '');
}

function isNumber(value: Value): boolean {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal;
}

/** JSON with its keys in order. */
export function canonicalJson(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (isPlainObject(value)) {
    const members = Object.keys(value)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
    return `{${members.join(',')}}`;
  }
  if (value === null || typeof value === 'boolean') return String(value);
  const hasDigits = isNumber(value) && (typeof value !== 'number' || Number.isFinite(value));
  return hasDigits ? canonicalNumber(textOf(value)) : JSON.stringify(textOf(value));
}

/** The text `12` and the number 12 come out the same, since two stores may disagree on a key's type. */
export function canonicalText(value: NonNullable<Value>, type: FieldType): string {
  if (typeof value === 'string') return isTemporal(type) ? canonicalTime(value, type) : value;
  if (isNumber(value)) return canonicalNumber(textOf(value));
  return value instanceof Uint8Array ? textOf(value) : canonicalJson(value);
}
