import { checkChoice } from '@decant/core';
import type { Context } from '../../graph/context.ts';
import { ERROR_POLICIES } from '../../graph/faults.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import { Records } from '../../graph/records.ts';
import { checkOptionNames, checkPositive } from '../check-options.ts';
import { eachRow, KEPT, LEFT_OUT, type Outcome, type RowOptions } from './each-row.ts';
import { rowCopier } from './row-copier.ts';

/** The row, changed or not; several rows in its place; or null to leave it out. */
export type RowResult = object | readonly object[] | null;

/** Declared as a method, so that a function for a particular kind of row fits a pipeline that declares none. */
export type RowFunction<Row = AnyRow, Result = RowResult> = {
  call(row: Row, context: Context): Result | Promise<Result>;
}['call'];

/** `more` are the names of a step's own options. */
export function checkRowOptions<Options extends RowOptions>(
  options: Options,
  ...more: (keyof Options & string)[]
): void {
  checkOptionNames(options, ['name', 'concurrency', 'onError', ...more]);
  checkPositive('concurrency', options.concurrency ?? 1);
  checkChoice('onError', options.onError, ERROR_POLICIES);
}

function capturer(): (result: unknown) => AnyRow | AnyRow[] | null {
  const copy = rowCopier();
  return (result) => (result === null ? null : Array.isArray(result) ? result.map(copy) : copy(result));
}

function rowsOf({ input, results }: Outcome): Records {
  const output = new Records(input.like);
  for (let row = 0; row < results.length; row++) {
    const result = results[row] === KEPT ? input.records[row] : results[row];
    if (result === null || result === LEFT_OUT) continue;
    const basis = input.bases[row];
    const index = input.indexes[row];
    if (Array.isArray(result)) for (const record of result) output.push(record, basis, index);
    else output.push(result as AnyRow, basis, index);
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
        for await (const outcome of eachRow(batches, { fn: fn as RowFunction, capture: capturer() }, options, scope))
          yield rowsOf(outcome);
      }
      return { batches: chunks(), metadata };
    },
  };
}
