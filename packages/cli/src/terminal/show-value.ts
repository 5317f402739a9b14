import { textOf, type Value } from '@decant/core';

/** A value in a table: null is blank, and text whose edges can't be seen gets quotes. */
export function showValue(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  const text = textOf(value);
  return text === '' || text !== text.trim() ? `"${text}"` : text;
}
