import { type Field, given, indexOfField, isNumeric, isPlainObject, namesOf, quote, RunError } from '@decant/core';
import { mayBeBlank } from '../../../graph/blanks.ts';
import type { AnyRow, FieldName } from '../../../graph/operator.ts';
import type { Measure } from './collector.ts';
import { Count } from './count.ts';
import { Gather } from './gather.ts';
import { Pick } from './pick.ts';
import { Sum } from './sum.ts';

export const AGGREGATES = [
  'count',
  'countDistinct',
  'sum',
  'mean',
  'min',
  'max',
  'first',
  'last',
  'any',
  'set',
  'array',
  'counters',
] as const;

/** The functions of `aggregate` and `join`. */
export type AggregateName = (typeof AGGREGATES)[number];

/** One function and its field, as in `{ sum: 'amount' }`. `{ count: true }` counts rows. */
export type Aggregation<Row = AnyRow> =
  { [Name in AggregateName]: { readonly [Key in Name]: FieldName<Row> } }[AggregateName] | { readonly count: true };

export interface Formula {
  readonly name: string;
  readonly aggregate: AggregateName;
  /** Left out to count rows. */
  readonly from?: string;
}

export function formulaOf(name: string, aggregation: unknown): Formula {
  const entries = isPlainObject(aggregation) ? Object.entries(aggregation) : [];
  const [key, from] = entries.length === 1 ? entries[0] : [];
  const aggregate = AGGREGATES.find((known) => known === key);
  if (aggregate && typeof from === 'string') return { name, aggregate, from };
  if (aggregate === 'count' && from === true) return { name, aggregate };
  throw new RunError('INVALID_OPTION', `${quote(name)} needs one function and its field, as in { sum: 'amount' }.`, {
    hint: `The functions are ${AGGREGATES.join(', ')}. { count: true } counts rows.`,
  });
}

/** The same kind of values, in a field that is no key and may be null. */
export function loosened({ primaryKey: _, nullable: __, ...field }: Field, name: string): Field {
  return { ...field, name };
}

/** Refuses a field that isn't numeric; if it may be only blank, not before it shows a value. */
function sumOf(name: string, aggregate: 'sum' | 'mean', from: Field): Measure {
  const refusal = isNumeric(from.type)
    ? undefined
    : new RunError('INVALID_OPTION', `${aggregate} needs numbers, but the field's type is ${from.type}.`, {
        field: from.name,
        hint: 'Give it a numeric type first, with setTypes or --type.',
      });
  if (refusal && !mayBeBlank(from)) throw refusal;
  const type = refusal ? 'decimal' : from.type;
  const field: Field = given({ name, type: aggregate === 'sum' ? type : 'float', unit: from.unit });
  return { from, field, collector: () => new Sum(type, aggregate === 'mean', refusal) };
}

export function measureOf({ name, aggregate, from: fromName }: Formula, fields: readonly Field[]): Measure {
  if (fromName === undefined) return { field: { name, type: 'integer' }, collector: () => new Count(true) };
  const from = fields[indexOfField(namesOf(fields), fromName)];
  switch (aggregate) {
    case 'count':
      return { from, field: { name, type: 'integer' }, collector: () => new Count(false) };
    case 'sum':
    case 'mean':
      return sumOf(name, aggregate, from);
    case 'countDistinct':
    case 'set':
    case 'array':
    case 'counters': {
      const field: Field = { name, type: aggregate === 'countDistinct' ? 'integer' : 'json' };
      return { from, field, collector: (space) => new Gather(name, from, aggregate, space) };
    }
    default: {
      const rule = aggregate === 'any' ? 'first' : aggregate;
      return { from, field: loosened(from, name), collector: () => new Pick(from, rule) };
    }
  }
}

export function keyMeasureOf(name: string, fields: readonly Field[]): Measure {
  const from = fields[indexOfField(namesOf(fields), name)];
  const { primaryKey: _, ...field } = from;
  return { from, field, collector: () => new Pick(from, 'key') };
}
