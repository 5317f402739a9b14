import { isPlainObject, LIMITS, nestedTooDeep } from '@decant/core';
import type { AnyRow } from './operator.ts';

/** A value as it is now. The function that gave it may change it later, and so may the one that gets it. */
export function copyOf<T>(value: T, depth = 0): T {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > LIMITS.depth) throw nestedTooDeep();
  if (isPlainObject(value)) {
    const copy: AnyRow = { ...value };
    for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyOf(copy[key], depth + 1);
    return copy as T;
  }
  if (Array.isArray(value)) return value.map((item) => copyOf(item, depth + 1)) as T;
  if (value instanceof Uint8Array) return new Uint8Array(value) as T;
  return value instanceof Date ? (new Date(value) as T) : value;
}
