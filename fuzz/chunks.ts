import assert from 'node:assert/strict';
import {
  type BadRow,
  type ByteSource,
  DecantError,
  fitsDouble,
  type ReadOptions,
  SourceStream,
  singleTableEndpoint,
  type Value,
} from '@decant/core';
import fc from 'fast-check';
import { readInput } from '../packages/io/src/input/read-input.ts';
import { orRefusal } from './target.ts';

/** The sizes of successive chunks, which repeat. */
export const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 300 })), {
  minLength: 1,
  maxLength: 4,
});

export function inChunks(content: Uint8Array | string, sizes: readonly number[] = [2 ** 30]): ByteSource {
  const bytes = Buffer.from(content);
  return {
    async *chunks(start = 0, end = bytes.length) {
      for (let at = start, turn = 0; at < Math.min(end, bytes.length); turn++) {
        const next = Math.min(end, at + sizes[turn % sizes.length]);
        yield bytes.subarray(at, next);
        at = next;
      }
    },
  };
}

/** Everything that a file gives, bad rows and notices included, when its bytes arrive in chunks of these sizes. */
export function readInChunks(
  location: string,
  content: Uint8Array | string,
  sizes?: number[],
  options: ReadOptions = {},
) {
  const [name, dataset] = location.split('#');
  const file = { name, ...inChunks(content, sizes) };
  const input = new SourceStream(
    singleTableEndpoint(name, { read: (request) => readInput(file, { ...request, dataset }) }),
    options,
  );
  return orRefusal(async () => {
    const [rows, badRows]: [Value[][], BadRow[]] = [[], []];
    for await (const batch of input.batches({ badRows: 'keep' })) {
      const columns = batch.columns.map((column) => column.values());
      for (let row = 0; row < batch.length; row++) rows.push(columns.map((values) => values[row]));
      badRows.push(...batch.badRows);
    }
    return { rows, badRows, fields: input.fields, notices: input.notices };
  });
}

/** Without what may differ harmlessly: an exact integer as a number or a bigint, and blank lines in a hint's range. */
function comparable(table: Awaited<ReturnType<typeof readInChunks>>) {
  const cellOf = (value: Value) => (typeof value === 'bigint' && fitsDouble(`${value}`) ? Number(value) : value);
  if (table instanceof DecantError) return table;
  const badRows = table.badRows.map(({ hint: _, ...row }) => row);
  return { ...table, badRows, rows: table.rows.map((row) => row.map(cellOf)) };
}

/** Reads a file whole and in chunks, which must give the same. Which of two faults comes first may differ. */
export async function readBothWays(name: string, content: Uint8Array | string, sizes: number[], options?: ReadOptions) {
  const whole = await readInChunks(name, content, undefined, options);
  const chunked = await readInChunks(name, content, sizes, options);
  if (!(whole instanceof DecantError && chunked instanceof DecantError))
    assert.deepEqual(comparable(chunked), comparable(whole));
  return whole;
}
