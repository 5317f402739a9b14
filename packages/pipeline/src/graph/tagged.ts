// A function that takes many rows may reorder, copy or hold back any of them. Each carries its trace under a symbol,
// which a spread copies and which keys, JSON and loops don't show.
import { isDeepStrictEqual } from 'node:util';
import { DataError, isPlainObject, RunError } from '@decant/core';
import { copyOf } from './copy-of.ts';
import type { AnyRow } from './operator.ts';
import { Records, type Trace } from './records.ts';

const TRACE = Symbol('source row');
const MOST_ROWS = 8192;

type Tagged = AnyRow & { [TRACE]?: Trace };

export function traceOf(row: object): Trace | undefined {
  return (row as Tagged)[TRACE];
}

export function tagged(chunk: Records): AnyRow[] {
  return chunk.records.map((record: Tagged, row) => {
    record[TRACE] = chunk.traceAt(row);
    return record;
  });
}

/** What a function gave, as a record of our own. */
export function recordFrom(value: unknown): AnyRow {
  if (isPlainObject(value)) return copyOf(value);
  const isObject = typeof value === 'object' && value !== null;
  // An instance of a class, but no promise, array or map.
  if (isObject && Object.prototype.toString.call(value) === '[object Object]' && Object.keys(value).length > 0)
    return copyOf({ ...value });
  const what = isObject
    ? `a ${value.constructor.name || 'generator'}`
    : value === undefined
      ? 'nothing'
      : `the value ${String(value)}`;
  const hint =
    value instanceof Promise
      ? 'Await it first.'
      : 'A row is a plain object. To leave one out of a row step, return null.';
  throw new RunError('INVALID_STATE', `It gave ${what} in place of a row.`, { hint });
}

/** The rows that a function gave, in chunks. `like` has the fields that the rows had. */
export function* untagged(rows: unknown, like: Records['like']): Generator<Records> {
  if (!Array.isArray(rows)) {
    const what = rows === undefined || rows === null ? 'nothing' : `a value of type ${typeof rows}`;
    throw new DataError('STEP_FAILED', `It gave ${what} in place of an array of rows.`);
  }
  let chunk = new Records(like);
  let last: Trace['basis'];
  for (const row of rows) {
    const record = recordFrom(row);
    const { basis, index = 0 } = traceOf(record) ?? {};
    const isOtherOrigin = basis && last && basis !== last && !isDeepStrictEqual(basis.batch.origin, last.batch.origin);
    if (isOtherOrigin || chunk.length >= MOST_ROWS) {
      yield chunk;
      chunk = new Records(like);
    }
    chunk.push(record, basis, index);
    last = basis ?? last;
  }
  yield chunk;
}
