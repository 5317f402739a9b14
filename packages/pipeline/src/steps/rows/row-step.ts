import { checkChoice } from '@decant/core';
import type { Context } from '../../graph/context.ts';
import { ERROR_POLICIES, locate } from '../../graph/faults.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import { placeOfTrace, Records } from '../../graph/records.ts';
import { checkedRecord } from '../../graph/tagged.ts';
import { checkConcurrency, copyOf, eachRow, KEPT, LEFT_OUT, type Outcome, type RowOptions } from './each-row.ts';

/** The row, changed or not; several rows in its place; or null to leave it out. */
export type RowResult = object | readonly object[] | null;

/** Declared as a method, so that a function for a particular kind of row fits a pipeline that declares none. */
export type RowFunction<Row = AnyRow, Result = RowResult> = {
  call(row: Row, context: Context): Result | Promise<Result>;
}['call'];

export function checkRowOptions({ concurrency, onError }: RowOptions): void {
  checkConcurrency(concurrency);
  checkChoice('onError', onError, ERROR_POLICIES);
}

function rowsOf({ input, results }: Outcome): Records {
  if (results.every((result, row) => result === input.records[row])) return input;
  const output = new Records(input.like);
  let row = 0;
  try {
    for (; row < results.length; row++) {
      const result = results[row] === KEPT ? input.records[row] : results[row];
      if (result === null || result === LEFT_OUT) continue;
      const basis = input.bases[row];
      const index = input.indexes[row];
      // Copies, because the next step may edit each, and one object may be given twice.
      if (Array.isArray(result)) for (const each of result) output.push(copyOf(checkedRecord(each)), basis, index);
      else output.push(result === input.records[row] ? input.records[row] : { ...checkedRecord(result) }, basis, index);
    }
  } catch (error) {
    throw locate(error, placeOfTrace(input.traceAt(row)));
  }
  return output;
}

/** A function of one row, with options. Without options, the function itself will do as a step. */
export function rowStep<Row = AnyRow>(fn: RowFunction<Row>, options: RowOptions = {}): Operator<Row> {
  checkRowOptions(options);
  return {
    name: options.name ?? (fn.name || 'row step'),
    settings: [fn, options.onError],
    async open(input, scope) {
      const { batches, metadata } = await input.asTheyCome();
      async function* chunks(): AsyncGenerator<Records> {
        for await (const outcome of eachRow(batches, fn as RowFunction, options, scope)) yield rowsOf(outcome);
      }
      return { batches: chunks(), metadata };
    },
  };
}
