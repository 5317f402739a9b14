import { type BadCell, type Batch, quote, textOf, traceRow } from '@decant/core';
import type { AnyRow, BuiltIn, FieldNames } from '../../graph/operator.ts';
import { checkOptionNames } from '../check-options.ts';
import { keyOf } from './key-of.ts';
import { type Repeat, RepeatsRun } from './repeats.ts';
import { type MemoryOptions, memoryOf, Workspace } from './spill/workspace.ts';

/** How keys are compared. */
export interface CheckUniqueOptions extends MemoryOptions {
  /** White space around text doesn't count. The default is true. */
  strip?: boolean;
  /** Texts that differ only by letter case are one key. */
  ignoreCase?: boolean;
}

function folderFor(strip: boolean, ignoreCase: boolean): ((text: string) => string) | undefined {
  if (!ignoreCase) return strip ? (text) => text.trim() : undefined;
  // By way of capitals, so that ß meets SS and ς meets σ.
  return (text) => (strip ? text.trim() : text).toUpperCase().toLowerCase();
}

function badCellOf(batch: Batch, names: readonly string[], repeat: Repeat): BadCell {
  const { row } = repeat;
  const texts = names.map((name) => textOf(batch.column(name).get(row) ?? ''));
  const { dataset, unit, position } = traceRow(repeat.origin, repeat.position);
  const isElsewhere = dataset !== undefined && dataset !== traceRow(batch.origin, batch.positions[row]).dataset;
  const first = position === 0 ? 'an earlier row' : `${unit} ${position}${isElsewhere ? ` of ${dataset}` : ''}`;
  const reason = `${texts.map(quote).join(', ')} repeats the key of ${first}.`;
  return { row, field: names.join(', '), value: texts.join(', '), reason };
}

/** Makes a bad row of each row whose key an earlier one has. As in SQL, a key with a null in it repeats no other. */
export function checkUnique<Row = AnyRow>(fields: FieldNames<Row>, options: CheckUniqueOptions = {}): BuiltIn<Row> {
  checkOptionNames(options, ['strip', 'ignoreCase', 'memory']);
  const { strip = true, ignoreCase = false } = options;
  const names = keyOf<string>('checkUnique', fields);
  const by = names.map((field) => ({ field, fold: folderFor(strip, ignoreCase) }));
  const memory = memoryOf(options);
  const settle = (batch: Batch, repeats: readonly Repeat[]): Batch =>
    batch.reject(repeats.map((repeat) => badCellOf(batch, names, repeat)));
  return {
    name: 'checkUnique',
    settings: { names, strip, ignoreCase },
    start: (input, _, signal) =>
      new RepeatsRun(input, { by, keep: 'first', skipsNulls: true, settle }, new Workspace(memory, signal)),
  };
}
