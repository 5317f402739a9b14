import {
  checkSameUnit,
  type Field,
  indexOfField,
  isNumeric,
  listNames,
  namesOf,
  primaryKeyOf,
  quote,
  RunError,
  runSteps,
  withPrimaryKey,
} from '@decant/core';
import { mayBeBlank } from '../../../graph/blanks.ts';
import type { Table } from '../../../graph/table.ts';
import { AggregateRun } from '../aggregate/aggregate-run.ts';
import { type Formula, loosened } from '../aggregate/measures.ts';
import { Workspace } from '../spill/workspace.ts';
import type { JoinPlan } from './joiner.ts';

/** A field to add: a copy of one of the other table's, or an aggregate. */
export type Addition = Formula | { readonly name: string; readonly from: string; readonly aggregate?: undefined };

export interface JoinSettings {
  readonly leftKey: readonly string[];
  readonly rightKey: readonly string[];
  readonly additions: readonly Addition[] | undefined;
  readonly keepsUnmatched: boolean;
}

function fieldNamed({ fields }: Table, name: string): Field {
  return fields[indexOfField(namesOf(fields), name)];
}

/**
 * Refuses key fields whose values could never be equal. A column with no values is inferred to be text, and is no
 * mistake, so for inferred text the error is given back, to be thrown once both tables have shown a key.
 */
function mismatchOf(left: Field, right: Field): RunError | undefined {
  checkSameUnit(right, left);
  if (left.type === right.type || (isNumeric(left.type) && isNumeric(right.type))) return undefined;
  const reason = `The key ${quote(left.name)} is of type ${left.type}, so it can't match the other table's ${quote(right.name)}, of type ${right.type}.`;
  const error = new RunError('INVALID_OPTION', reason, {
    hint: "Give them one type, with setTypes or a source's types option.",
  });
  if ([left, right].some(mayBeBlank)) return error;
  throw error;
}

function checkNoClash(left: Table, additions: readonly Addition[]): void {
  const own = new Set(namesOf(left.fields));
  const clashes = additions.map(({ name }) => name).filter((name) => own.has(name));
  if (clashes.length === 0) return;
  throw new RunError('INVALID_OPTION', `Both tables have ${listNames(clashes)}.`, {
    hint: `Choose the fields to add and their names, as in fields: { ${quote(`other_${clashes[0]}`)}: ${quote(clashes[0])} }.`,
  });
}

/** One row for each key. A field that has no function takes any of its values. */
function aggregated(table: Table, by: readonly string[], additions: readonly Addition[], space: Workspace): Table {
  // An addition may have the name of one of the key's fields, so they go by other names until they are added.
  const prefix = by.reduce((longest, name) => (name.length > longest.length ? name : longest));
  const formulas = additions.map(({ name, from, aggregate = 'any' }) => ({
    name: by.includes(name) ? `${prefix} ${name}` : name,
    from,
    aggregate,
  }));
  const run = new AggregateRun(table.fields, by, formulas, new Workspace(space.memory, space.signal));
  return { fields: run.fields, batches: runSteps(table.batches, [run]) };
}

export function planJoin(left: Table, other: Table, settings: JoinSettings, space: Workspace): JoinPlan {
  const { leftKey, rightKey, keepsUnmatched } = settings;
  const [mismatch] = leftKey.flatMap(
    (name, index) => mismatchOf(fieldNamed(left, name), fieldNamed(other, rightKey[index])) ?? [],
  );
  const additions: readonly Addition[] =
    settings.additions ?? other.fields.flatMap(({ name }) => (rightKey.includes(name) ? [] : [{ name, from: name }]));
  checkNoClash(left, additions);

  const isAggregated = additions.some(({ aggregate }) => aggregate);
  const by = [...new Set(rightKey)];
  const right = isAggregated ? aggregated(other, by, additions, space) : other;
  const taken = additions.map(({ name, from = name }, index) =>
    isAggregated ? right.fields[by.length + index].name : from,
  );
  const added = taken.map((name, index) => loosened(fieldNamed(right, name), additions[index].name));
  // A row that may match several is no longer told apart by its key.
  const otherKey = primaryKeyOf(other.fields);
  const matchesOne = isAggregated || (otherKey.length > 0 && otherKey.every((name) => rightKey.includes(name)));
  const fields = [...(matchesOne ? left.fields : withPrimaryKey(left.fields, [])), ...added];
  return { left, right, leftKey, rightKey, taken, fields, keepsUnmatched, mismatch };
}
