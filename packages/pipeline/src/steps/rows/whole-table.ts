// Steps whose function takes all the rows at once.

import { getHeapStatistics } from 'node:v8';
import { counted, DataError, RunError } from '@decant/core';
import { importPeer } from '@decant/io';
import { type Context, StepContext } from '../../graph/context.ts';
import type { AnyRow, Operator } from '../../graph/operator.ts';
import { Records } from '../../graph/records.ts';
import type { StepScope } from '../../graph/scope.ts';
import type { Chunk } from '../../graph/table.ts';
import { tagged, untagged } from '../../graph/tagged.ts';
import { checkOptionNames } from '../check-options.ts';

/** The rest is left for the function's result. */
const MOST_OF_HEAP = 0.6;

/** How to call a function of the whole table. */
export interface BatchStepOptions {
  /** For statistics and messages. */
  name?: string;
  /** Fails if the number of rows changes, other than by `context.drop`. */
  checkSize?: boolean;
}

/** A function of the whole table, for `batchStep`. */
export type BatchFunction<Row = AnyRow> = {
  call(rows: Row[], context: Context): readonly object[] | Promise<readonly object[]>;
}['call'];

async function allRows(chunks: AsyncIterable<Chunk>, scope: StepScope): Promise<[AnyRow[], Records['like']]> {
  const rows: AnyRow[] = [];
  let like: Records['like'];
  for await (const chunk of chunks) {
    const records = Records.of(chunk, scope.presenters);
    like = records.like ?? like;
    for (const row of tagged(records)) rows.push(row);
    const heap = getHeapStatistics();
    if (heap.used_heap_size > heap.heap_size_limit * MOST_OF_HEAP) {
      throw new DataError('LIMIT_EXCEEDED', `The table doesn't fit in memory, after ${counted(rows.length, 'row')}.`, {
        hint: "Use row steps or built-in steps, or raise Node's --max-old-space-size.",
      });
    }
  }
  return [rows, like];
}

function wholeTable<Row>(
  described: Pick<Operator, 'name' | 'settings'>,
  checkSize: boolean,
  call: (rows: AnyRow[], context: Context, names: readonly string[]) => unknown,
): Operator<Row> {
  return {
    ...described,
    async open(input, scope) {
      const { batches, metadata } = await input.asTheyCome();
      async function* chunks(): AsyncGenerator<Records> {
        const [rows, like] = await allRows(batches, scope);
        const before = rows.length;
        const result = await call(rows, new StepContext(scope), like?.names ?? []);
        const expected = before - scope.faults.counts.dropped;
        if (checkSize && Array.isArray(result) && result.length !== expected) {
          throw new DataError('STEP_FAILED', `It was given ${counted(before, 'row')}, and gave ${result.length}.`, {
            hint: 'If that is intended, set checkSize to false, or call context.drop for each row that it leaves out.',
          });
        }
        yield* untagged(result, like);
      }
      return { batches: chunks(), metadata };
    },
  };
}

/** A function of the whole table, which is held in memory. It must give as many rows as it got, unless told otherwise. */
export function batchStep<Row = AnyRow>(fn: BatchFunction<Row>, options: BatchStepOptions = {}): Operator<Row> {
  checkOptionNames(options, ['name', 'checkSize']);
  const { name = fn.name || 'batch step', checkSize = true } = options;
  return wholeTable({ name, settings: [fn, checkSize] }, checkSize, (rows, context) => fn(rows as Row[], context));
}

/** What Decant needs of an Arquero table. Annotate the function's parameter as `ColumnTable` to have the rest. */
export interface DataFrame {
  objects(): object[];
}

/** A function from one Arquero table to another. */
export function dataframeStep<Frame extends DataFrame = DataFrame>(
  fn: (table: Frame, context: Context) => DataFrame | Promise<DataFrame>,
  options: BatchStepOptions = {},
): Operator<unknown> {
  checkOptionNames(options, ['name', 'checkSize']);
  const { name = fn.name || 'dataframe step', checkSize = false } = options;
  const load = () => importPeer('arquero', () => import('arquero'), 8, 'A dataframe step');
  const step = wholeTable<unknown>({ name, settings: [fn, checkSize] }, checkSize, async (rows, context, known) => {
    const names = new Set(rows.length > 0 ? [] : known);
    for (const row of rows) for (const key in row) names.add(key);
    const table: DataFrame = (await load()).from(rows, [...names]);
    const result = await fn(table as Frame, context);
    if (typeof result?.objects === 'function') return result.objects();
    throw new RunError('INVALID_STATE', 'It did not give an Arquero table.');
  });
  // Loaded first, so that a missing package shows before any row is read.
  return { ...step, open: (input, scope) => load().then(() => step.open(input, scope)) };
}
