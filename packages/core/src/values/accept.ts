import { DataError } from '../errors.ts';
import { LIMITS, nestedTooDeep } from '../limits.ts';
import { Decimal } from './decimal.ts';
import { base64Of } from './json.ts';
import { isPlainObject, type JsonValue, type Value } from './value.ts';

function refuse(what: string): never {
  throw new DataError('BAD_VALUE', `${what} is not a value that a table can hold.`, {
    hint: 'Convert it to text, a number, an array or a plain object first.',
  });
}

function fromInstance(value: object): unknown {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? refuse('An invalid Date') : value.toISOString();
  if (value instanceof Uint8Array) return base64Of(value);
  // By tag, so that native Temporal and every polyfill are recognised.
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag.startsWith('Temporal.')) return String(value).replace(/\[.*$/, '');
  if ('toJSON' in value && typeof value.toJSON === 'function') return value.toJSON();
  return tag === 'Object' ? { ...value } : refuse(`A ${tag}`);
}

function acceptNested(value: unknown, depth: number): JsonValue {
  if (value === undefined || value === null) return null;
  if (typeof value === 'function' || typeof value === 'symbol') return refuse(`A ${typeof value}`);
  if (typeof value !== 'object' || value instanceof Decimal) return value as JsonValue;
  if (depth >= LIMITS.depth) throw nestedTooDeep();
  if (Array.isArray(value)) return Array.from(value, (item) => acceptNested(item, depth + 1));
  if (!isPlainObject(value)) return acceptNested(fromInstance(value), depth + 1);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, acceptNested(item, depth + 1)]));
}

/** Turns what a caller passed into a value. Objects are copied, so the caller may change them afterwards. */
export function acceptValue(value: unknown): Value {
  if (typeof value === 'string' || typeof value === 'number') return value;
  return value instanceof Uint8Array ? new Uint8Array(value) : acceptNested(value, 0);
}
