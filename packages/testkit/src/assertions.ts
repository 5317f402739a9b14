import assert from 'node:assert/strict';
import {
  compareValues,
  type Dataset,
  DecantError,
  type ErrorCode,
  type Field,
  isTemporal,
  type ReadOptions,
  type Row,
  stringifyJson,
  type Value,
  type WriteOptions,
} from '@decant/core';

export async function write(dataset: Dataset, rows: readonly object[], options: WriteOptions): Promise<void> {
  const output = dataset.target(options);
  try {
    for (const row of rows) await output.append(row);
    await output.commit();
  } finally {
    await output.abort();
  }
}

/** The rows, ordered by their first value, since a store need not keep the order of writing. */
export async function read(
  dataset: Dataset,
  options: ReadOptions = {},
): Promise<{ fields: readonly Field[]; rows: Row[] }> {
  const input = dataset.source(options);
  const rows: Row[] = [];
  for await (const row of input.rows()) rows.push(row);
  return { fields: input.fields, rows: rows.sort((a, b) => Number(a[0]) - Number(b[0])) };
}

export async function assertRows(dataset: Dataset, expected: readonly Row[]): Promise<void> {
  assert.deepEqual((await read(dataset)).rows, expected);
}

/** Equal values may be spelt differently only if they are times: with trailing zeros, or in another zone. */
export function assertSameValue(actual: Value, expected: Value, { type }: Field): void {
  if (!isTemporal(type) || actual === null || expected === null) assert.deepEqual(actual, expected);
  else
    assert.equal(
      compareValues(actual, expected, type),
      0,
      `${stringifyJson(actual)} is not ${stringifyJson(expected)}`,
    );
}

export async function assertFails(work: Promise<unknown>, code: ErrorCode, mentions?: RegExp): Promise<void> {
  await assert.rejects(work, (error) => {
    assert.ok(error instanceof DecantError, `Expected a DecantError, but got ${error}`);
    assert.equal(error.code, code, error.message);
    if (mentions) assert.match(error.message, mentions);
    return true;
  });
}
