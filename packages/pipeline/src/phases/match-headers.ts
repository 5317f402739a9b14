import { DataError, listNames, looseName, quote } from '@decant/core';
import type { Columns } from './column.ts';

/** For each declared column that the source has, the source's name for it. Case, spaces and underscores don't matter. */
export function matchHeaders(columns: Columns, headers: readonly string[]): Map<string, string> {
  const matches = new Map<string, string>();
  const missing: string[] = [];
  for (const [name, { options }] of Object.entries(columns)) {
    const spellings = new Set([name, options.rename ?? []].flat().map(looseName));
    // A header that is exactly another column's name is that column's.
    const found = headers.filter(
      (header) => spellings.has(looseName(header)) && (header === name || !Object.hasOwn(columns, header)),
    );
    if (found.length > 1)
      throw new DataError('FIELD_MISMATCH', `The column ${quote(name)} could be any of ${listNames(found)}.`);
    const rival = [...matches].find(([, header]) => header === found[0]);
    if (rival)
      throw new DataError(
        'FIELD_MISMATCH',
        `${quote(found[0])} could be the column ${quote(rival[0])} or ${quote(name)}.`,
      );
    if (found.length > 0) matches.set(name, found[0]);
    else if (options.required !== false) missing.push(name);
  }
  // With no header at all, as in an empty JSON array, there is no row that could lack anything.
  if (missing.length === 0 || headers.length === 0) return matches;
  throw new DataError('FIELD_MISMATCH', `There is no column ${listNames(missing)}.`, {
    hint: `There are ${listNames(headers)}. Give another name with rename, or set required to false.`,
  });
}
