import { RunError } from '@decant/core';
import type { AnyRow, BuiltIn, FieldNames } from '../../../graph/operator.ts';
import { checkOptionNames } from '../../check-options.ts';
import { type MemoryOptions, memoryOf, Workspace } from '../spill/workspace.ts';
import { AggregateRun } from './aggregate-run.ts';
import { type Aggregation, formulaOf } from './measures.ts';

/** The groups, and what to compute for each. */
export interface AggregateOptions<Row = AnyRow> extends MemoryOptions {
  /** Without it, the whole table is one group. */
  by?: FieldNames<Row>;
  /** The fields to compute, by their names. */
  fields?: Readonly<Record<string, Aggregation<Row>>>;
}

/** Gives a row for each group, in the order of the groups' first rows. */
export function aggregate<Row = AnyRow>(options: AggregateOptions<NoInfer<Row>>): BuiltIn<Row> {
  checkOptionNames(options, ['by', 'fields', 'memory']);
  const by = [options.by ?? []].flat() as string[];
  const formulas = Object.entries(options.fields ?? {}).map(([name, aggregation]) => formulaOf(name, aggregation));
  if (by.length + formulas.length === 0) throw new RunError('INVALID_OPTION', 'aggregate needs by, fields or both.');
  const memory = memoryOf(options);
  return {
    name: 'aggregate',
    settings: { by, formulas },
    start: (fields, _, signal) => new AggregateRun(fields, by, formulas, new Workspace(memory, signal)),
  };
}
