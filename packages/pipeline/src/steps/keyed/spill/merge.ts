import type { Cursor } from './entries.ts';
import { compareKeys } from './span.ts';

function mergeTwo(nextLeft: Cursor, nextRight: Cursor): Cursor {
  let left = nextLeft();
  let right = nextRight();
  let given: typeof left;
  return () => {
    if (given) {
      if (given === left) left = nextLeft();
      else right = nextRight();
    }
    given = left && (!right || compareKeys(left.key, right.key) <= 0) ? left : right;
    return given;
  };
}

/** Merges cursors that are each in key order. Among equal keys, an earlier cursor's entries come first. */
export function merge(cursors: readonly Cursor[]): Cursor {
  if (cursors.length === 1) return cursors[0];
  const half = cursors.length >> 1;
  return mergeTwo(merge(cursors.slice(0, half)), merge(cursors.slice(half)));
}
