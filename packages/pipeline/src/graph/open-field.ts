import type { Field } from '@decant/core';

/** The field of a column that a function has filled. Its type is settled when all the rows have come. */
export interface OpenField extends Field {
  readonly isOpen: true;
  /** What it was before, if it isn't new. */
  readonly was?: Field;
}

export function isOpen(field: Field): field is OpenField {
  return 'isOpen' in field;
}

export function openField(name: string, before?: Field): OpenField {
  return { name, type: 'json', isOpen: true, was: before && isOpen(before) ? before.was : before };
}

export function unkeyed(field: Field): Field {
  if (isOpen(field)) return openField(field.name, field.was && unkeyed(field.was));
  const { primaryKey: _, ...rest } = field;
  return rest;
}
