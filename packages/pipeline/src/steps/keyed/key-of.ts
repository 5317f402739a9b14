import { RunError } from '@decant/core';

/** One field or several, but not none. */
export function keyOf<T>(step: string, fields: T | readonly T[]): readonly T[] {
  const list = [fields ?? []].flat() as T[];
  if (list.length === 0) throw new RunError('INVALID_OPTION', `${step} needs at least one field to go by.`);
  return list;
}
