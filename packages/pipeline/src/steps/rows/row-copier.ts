import { isPlainObject } from '@decant/core';
import type { AnyRow } from '../../graph/operator.ts';
import { recordFrom } from '../../graph/tagged.ts';

/** Rows whose keys keep changing are not worth compiling for. */
const MOST_COMPILED = 8;

function isFlatWith(names: readonly string[], row: AnyRow): boolean {
  let place = 0;
  for (const name in row) {
    const cell = row[name];
    if (names[place++] !== name || (typeof cell === 'object' && cell !== null)) return false;
  }
  return place === names.length;
}

/**
 * Does what `recordFrom` does, for the rows of one step. To V8, a spread of a spread has a new shape each time, which
 * slows every later step, so an object literal is compiled for the keys that the rows have.
 */
export function rowCopier(): (row: unknown) => AnyRow {
  let names: string[] = [];
  let copy = (_: AnyRow): AnyRow => ({});
  let compiled = 0;
  return (row) => {
    if (!isPlainObject(row)) return recordFrom(row);
    if (isFlatWith(names, row)) return copy(row);
    // In a literal, this key would set the prototype.
    if (compiled < MOST_COMPILED && !Object.hasOwn(row, '__proto__') && isFlatWith(Object.keys(row), row)) {
      names = Object.keys(row);
      const entries = names.map((name) => JSON.stringify(name)).map((key) => `${key}: row[${key}]`);
      copy = new Function('row', `return {${entries}}`) as typeof copy;
      compiled++;
    }
    return recordFrom(row);
  };
}
