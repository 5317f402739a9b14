import { checkChoice, checkFields, RunError, type SourceLike } from '@decant/core';
import type { AnyRow, FieldNames, Input, Operator } from '../../../graph/operator.ts';
import type { StepScope } from '../../../graph/scope.ts';
import type { Table } from '../../../graph/table.ts';
import { tableOf } from '../../../graph/table-of-source.ts';
import { checkOptionNames } from '../../check-options.ts';
import { type Aggregation, formulaOf } from '../aggregate/measures.ts';
import { keyOf } from '../key-of.ts';
import { type MemoryOptions, memoryOf, Workspace } from '../spill/workspace.ts';
import { Joiner } from './joiner.ts';
import { type Addition, type JoinSettings, planJoin } from './plan.ts';

/** The other table, the fields to match, and what to take from it. */
export interface JoinOptions<Row = AnyRow> extends MemoryOptions {
  /** The other table: a location, a stream or an extra source's name. Without it, the step's second input. */
  with?: SourceLike;
  /** Fields that both tables have, or this table's names mapped to the other's. */
  on: FieldNames<Row> | { readonly [Name in keyof Row & string]?: string };
  /** `left`, the default, keeps a row that has no match, with nulls. `inner` drops it. */
  type?: 'left' | 'inner';
  /**
   * The other table's fields to add; by default, all but its key. As an object, it maps each new name to a field or an
   * aggregate. With any aggregate, all of a row's matches become one.
   */
  fields?: readonly string[] | Readonly<Record<string, string | Aggregation>>;
}

function keyPairsOf(on: JoinOptions['on']): readonly (readonly [left: string, right: string])[] {
  if (typeof on !== 'object' || Array.isArray(on)) return keyOf('join', on as string[]).map((name) => [name, name]);
  return keyOf('join', Object.entries(on)).map(([left, right]) => [left, right ?? left]);
}

function additionsOf(fields: NonNullable<JoinOptions['fields']>): Addition[] {
  if (typeof fields === 'string' || Array.isArray(fields)) return [fields].flat().map((name) => ({ name, from: name }));
  return Object.entries(fields).map(([name, from]) =>
    typeof from === 'string' ? { name, from } : formulaOf(name, from),
  );
}

async function tablesOf(other: SourceLike | undefined, input: Input, scope: StepScope): Promise<Table[]> {
  if (other === undefined) {
    if (input.count === 2) return input.separately();
    throw new RunError('INVALID_OPTION', `join needs two tables, but has ${input.count}.`, {
      hint: 'Name the other table in its option "with", or lead two steps to it.',
    });
  }
  // First, so that a wrong location is found before a long wait for the input.
  const right = await tableOf(scope.source(other), scope);
  return [await input.typed(), right];
}

/** Adds the fields of the other table's rows that have the same key. Rows keep their order; a null matches nothing. */
export function join<Row = AnyRow>(options: JoinOptions<NoInfer<Row>>): Operator<Row> {
  checkOptionNames(options, ['with', 'on', 'type', 'fields', 'memory']);
  checkChoice('type', options.type, ['left', 'inner']);
  const pairs = keyPairsOf(options.on);
  const memory = memoryOf(options);
  const settings: JoinSettings = {
    leftKey: pairs.map(([left]) => left),
    rightKey: pairs.map(([, right]) => right),
    additions: options.fields && additionsOf(options.fields),
    keepsUnmatched: options.type !== 'inner',
  };
  return {
    name: 'join',
    settings,
    sources: options.with === undefined ? [] : [options.with],
    async open(input, scope) {
      const [left, right] = await tablesOf(options.with, input, scope);
      const space = new Workspace(memory, scope.signal);
      scope.defer(() => space.close());
      const plan = planJoin(left, right, settings, space);
      return { fields: checkFields(plan.fields), batches: new Joiner(plan, space).batches(), metadata: left.metadata };
    },
  };
}
