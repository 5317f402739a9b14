import { type Field, indexOfField, listNames, namesOf, RunError } from '@decant/core';
import type { FieldName } from '../../graph/operator.ts';

/** A field's name, or an expression that stands for every field whose name it matches. */
export type FieldPattern<Row> = FieldName<Row> | RegExp;
/** One pattern, or several. */
export type FieldPatterns<Row> = FieldPattern<Row> | readonly FieldPattern<Row>[];

function namesLike(names: readonly string[], pattern: string | RegExp): string[] {
  if (!(pattern instanceof RegExp)) return [names[indexOfField(names, String(pattern))]];
  // Unlike `test`, `search` keeps no place between calls.
  const found = names.filter((name) => name.search(pattern) >= 0);
  if (found.length > 0) return found;
  throw new RunError('UNKNOWN_FIELD', `No field matches ${pattern}.`, { hint: `The fields are ${listNames(names)}.` });
}

/** Each name once, in the order of the patterns. A pattern that finds nothing is a mistake. */
export function matchingNames(fields: readonly Field[], patterns: readonly (string | RegExp)[]): string[] {
  if (patterns.length === 0) throw new RunError('INVALID_OPTION', 'It needs at least one field.');
  const names = namesOf(fields);
  return [...new Set(patterns.flatMap((pattern) => namesLike(names, pattern)))];
}
