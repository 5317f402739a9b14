import { type Batch, checkChoice, namesOf } from '@decant/core';
import type { AnyRow, BuiltIn, FieldNames } from '../../graph/operator.ts';
import { checkOptionNames } from '../check-options.ts';
import { keyOf } from './key-of.ts';
import { type Repeat, RepeatsRun } from './repeats.ts';
import { type MemoryOptions, memoryOf, Workspace } from './spill/workspace.ts';

/** Which of the rows with one key to keep. */
export interface DropDuplicatesOptions extends MemoryOptions {
  /** Which of the rows with one key stays, in its own place. The default is `first`. */
  keep?: 'first' | 'last';
}

function without(batch: Batch, repeats: readonly Repeat[]): Batch {
  if (repeats.length === 0) return batch;
  const kept: number[] = [];
  for (let row = 0, next = 0; row < batch.length; row++) {
    if (repeats[next]?.row === row) next++;
    else kept.push(row);
  }
  return batch.take(kept);
}

/** Keeps one of the rows that are equal in these fields, or in all. Null equals null. */
export function dropDuplicates<Row = AnyRow>(
  fields?: FieldNames<Row>,
  options: DropDuplicatesOptions = {},
): BuiltIn<Row> {
  checkOptionNames(options, ['keep', 'memory']);
  checkChoice('keep', options.keep, ['first', 'last']);
  const { keep = 'first' } = options;
  const by = fields === undefined ? undefined : keyOf<string>('dropDuplicates', fields);
  const memory = memoryOf(options);
  return {
    name: 'dropDuplicates',
    settings: { by, keep },
    start: (input, _, signal) =>
      new RepeatsRun(input, { by: by ?? namesOf(input), keep, settle: without }, new Workspace(memory, signal)),
  };
}
