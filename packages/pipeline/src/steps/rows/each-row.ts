// Calls a function of the user's for every row, under the error policy.

import { throwIfAborted } from '@decant/core';
import { type Context, StepContext } from '../../graph/context.ts';
import { copyOf } from '../../graph/copy-of.ts';
import type { ErrorPolicy } from '../../graph/faults.ts';
import type { AnyRow } from '../../graph/operator.ts';
import { evenPartsOf } from '../../graph/parts-of.ts';
import { placeOfTrace, Records } from '../../graph/records.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Chunk } from '../../graph/table.ts';
import { CallLimit, inOrder } from './in-order.ts';

/** How to call a function of a row. */
export interface RowOptions {
  /** For statistics and messages. By default the function's own. */
  name?: string;
  /** How many calls of an async function may be under way. Rows keep their order. */
  concurrency?: number;
  /** In place of the pipeline's. */
  onError?: ErrorPolicy;
}

const CELLS_IN_SLICE = 1 << 14;
/** Each slice costs something for each field. */
const LEAST_ROWS_IN_SLICE = 512;

/** The results of calls that failed: the row is left out, or stays as it was. */
export const LEFT_OUT = Symbol('left out');
export const KEPT = Symbol('kept');

/** A chunk, its records, and what the function gave for each. */
export interface Outcome {
  readonly chunk: Chunk;
  readonly input: Records;
  readonly results: unknown[];
}

/** How a step calls its function. */
export interface Calling {
  readonly fn: (row: AnyRow, context: Context) => unknown;
  /** Takes each result at once, before a later call can change it. */
  readonly capture: (result: unknown) => unknown;
  /** The rows go on as they came, whatever the function does to them. */
  readonly onlyReads?: boolean;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

/** Records that die young cost the garbage collector nothing, so few are made at a time. */
async function* inSlices(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
  for await (const chunk of chunks) {
    if (chunk instanceof Records) yield chunk;
    else yield* evenPartsOf(chunk, chunk.length / Math.max(LEAST_ROWS_IN_SLICE, CELLS_IN_SLICE / chunk.fields.length));
  }
}

export function eachRow(
  chunks: AsyncIterable<Chunk>,
  { fn, capture, onlyReads }: Calling,
  { concurrency = 1, onError }: RowOptions,
  scope: StepScope,
): AsyncIterable<Outcome> {
  const policy = onError ?? scope.faults.policy;
  // To keep a row as it was, the function must work on a copy.
  const rowsFor = (chunk: Chunk, { records }: Records): AnyRow[] =>
    policy === 'warn' || (onlyReads && chunk instanceof Records) ? records.map((record) => copyOf(record)) : records;
  const failed = (error: unknown, input: Records, row: number): symbol => {
    throwIfAborted(scope.signal);
    return scope.faults.handle(error, placeOfTrace(input.traceAt(row)), policy) ? KEPT : LEFT_OUT;
  };

  async function* oneByOne(): AsyncGenerator<Outcome> {
    for await (const chunk of inSlices(chunks)) {
      const input = Records.of(chunk, scope.presenters);
      const rows = rowsFor(chunk, input);
      const trace = { ...input.traceAt(0) };
      const context = new StepContext(scope, trace);
      const results = new Array<unknown>(input.length);
      for (let row = 0; row < input.length; row++) {
        trace.basis = input.bases[row];
        trace.index = input.indexes[row];
        try {
          let result = fn(rows[row], context);
          if (isThenable(result)) {
            result = await result;
            throwIfAborted(scope.signal);
          }
          results[row] = capture(result);
        } catch (error) {
          results[row] = failed(error, input, row);
        }
      }
      yield { chunk, input, results };
    }
  }

  const limit = new CallLimit(concurrency);
  async function begin(chunk: Chunk): Promise<{ done: Promise<Outcome> }> {
    const input = Records.of(chunk, scope.presenters);
    const calls: Promise<unknown>[] = [];
    for (const [row, record] of rowsFor(chunk, input).entries()) {
      const { done } = await limit.start(async () => {
        try {
          throwIfAborted(scope.signal);
          return capture(await fn(record, new StepContext(scope, input.traceAt(row))));
        } catch (error) {
          return failed(error, input, row);
        }
      });
      done.catch(scope.fail);
      calls.push(done);
      throwIfAborted(scope.signal);
    }
    return { done: Promise.all(calls).then((results) => ({ chunk, input, results })) };
  }

  return concurrency === 1 ? oneByOne() : inOrder(chunks, concurrency, scope, begin);
}
