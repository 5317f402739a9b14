import { quote } from '@decant/core';
import { closest } from 'fastest-levenshtein';

/** A hint that gives the valid name nearest to a wrong one. */
export function didYouMean(wrong: string, valid: readonly string[]): string | undefined {
  return valid.length === 0 ? undefined : `Did you mean ${quote(closest(wrong, valid))}?`;
}
