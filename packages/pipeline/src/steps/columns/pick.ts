import { given, namesOf, quote, RunError, renameFields, selectFields } from '@decant/core';
import type { AnyRow, BuiltIn, FieldName } from '../../graph/operator.ts';
import { type FieldPatterns, matchingNames } from './field-patterns.ts';

/** Keeps only these fields, in this order. */
export function select<Row = AnyRow>(...fields: FieldPatterns<Row>[]): BuiltIn<Row> {
  const patterns = fields.flat() as (string | RegExp)[];
  return {
    name: 'select',
    settings: patterns,
    start: (input) => selectFields(matchingNames(input, patterns)).start(input),
  };
}

/** Keeps all but these fields. */
export function dropFields<Row = AnyRow>(...fields: FieldPatterns<Row>[]): BuiltIn<Row> {
  const patterns = fields.flat() as (string | RegExp)[];
  return {
    name: 'dropFields',
    settings: patterns,
    start(input) {
      const dropped = new Set(matchingNames(input, patterns));
      const kept = namesOf(input).filter((name) => !dropped.has(name));
      if (kept.length === 0) throw new RunError('INVALID_OPTION', 'No field would be left.');
      return selectFields(kept).start(input);
    },
  };
}

/** Renames fields, given as `{ old: 'new' }`, all at once, so that two can swap names. */
export function rename<Row = AnyRow>(renames: { readonly [Name in FieldName<Row>]?: string }): BuiltIn<Row> {
  const settings = given(renames) as Record<string, string>;
  for (const [old, name] of Object.entries(settings)) {
    if (typeof name !== 'string' || name === '')
      throw new RunError('INVALID_OPTION', `${quote(old)} needs a new name.`);
  }
  return { ...renameFields(settings), settings };
}
