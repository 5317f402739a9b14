import {
  type BadCell,
  type Batch,
  compareValues,
  converterFor,
  type Field,
  indexOfField,
  isNumeric,
  isPlainObject,
  namesOf,
  RunError,
  range,
  textOf,
  type Value,
  ValueColumn,
} from '@decant/core';
import { z } from 'zod';
import type { BuiltIn } from '../../graph/operator.ts';
import { builtIn } from '../plan.ts';
import { eachTable } from './each-table.ts';
import { expressionOf } from './python-patterns.ts';
import { anyValue, forResources, text } from './shapes.ts';

const tests = z
  .strictObject({
    eq: anyValue,
    ne: anyValue,
    gt: anyValue,
    gte: anyValue,
    lt: anyValue,
    lte: anyValue,
    in: z.array(anyValue),
    notIn: z.array(anyValue),
    matches: text,
  })
  .partial();

const literal = anyValue.refine((value) => !isPlainObject(value) && !Array.isArray(value));

type Condition = readonly [field: string, test: keyof z.infer<typeof tests>, operand: Value | RegExp];

const ORDERS = {
  gt: (order: number) => order > 0,
  gte: (order: number) => order >= 0,
  lt: (order: number) => order < 0,
  lte: (order: number) => order <= 0,
};

/** Operands are read as the field's type, so that `2024-01-31` is a date and a variable's text can be a number. */
function asValuesOf({ name, type }: Field, operands: readonly Value[]): readonly Value[] {
  const badCells: BadCell[] = [];
  const convert = converterFor({ name, type: isNumeric(type) ? 'decimal' : type, spelling: { decimalMark: '.' } });
  const values = convert(new ValueColumn(operands), badCells).values();
  if (badCells.length > 0) throw new RunError('INVALID_OPTION', badCells[0].reason, { field: name });
  return values;
}

/** Null equals only null, and is neither more nor less than anything. */
function predicateFor(field: Field, [, test, operand]: Condition): (value: Value) => boolean {
  if (operand instanceof RegExp) return (value) => value !== null && operand.test(textOf(value));
  const operands = asValuesOf(field, test === 'in' || test === 'notIn' ? (operand as Value[]) : [operand]);
  const orderOf = (a: Value, b: Value): number => {
    if (a === b) return 0;
    return a === null || b === null || Number.isNaN(a) ? Number.NaN : compareValues(a, b, field.type);
  };
  if (test in ORDERS) {
    const holds = ORDERS[test as keyof typeof ORDERS];
    return (value) => value !== null && holds(orderOf(value, operands[0]));
  }
  const known = new Set(operands);
  const isAmong = (value: Value): boolean =>
    known.has(value) || (field.type !== 'string' && operands.some((each) => orderOf(value, each) === 0));
  return test === 'eq' || test === 'in' ? isAmong : (value) => !isAmong(value);
}

function filtering(conditions: readonly Condition[], needs: 'every' | 'some'): BuiltIn {
  if (conditions.length === 0) throw new RunError('INVALID_OPTION', 'It needs at least one condition.');
  return {
    name: 'filter',
    start(fields) {
      const indexes = conditions.map(([name]) => indexOfField(namesOf(fields), name));
      const predicates = conditions.map((condition, place) => predicateFor(fields[indexes[place]], condition));
      const process = (batch: Batch): Batch => {
        const columns = indexes.map((index) => batch.columns[index].values());
        return batch.take(
          range(0, batch.length).filter((row) => predicates[needs]((holds, place) => holds(columns[place][row]))),
        );
      };
      return { fields, process };
    },
  };
}

function conditionsOn(field: string, wanted: Value | z.infer<typeof tests>): Condition[] {
  if (!isPlainObject(wanted)) return [[field, 'eq', wanted as Value]];
  return Object.entries(wanted).map(
    ([test, operand]) => [field, test, test === 'matches' ? expressionOf(String(operand)) : operand] as Condition,
  );
}

const pairs = z.array(z.record(z.string(), literal));

export const filterStep = builtIn(
  'Keeps the rows that meet conditions.',
  z.union([
    forResources({ where: z.record(z.string(), z.union([tests, literal])) }),
    forResources({ in: pairs.optional(), out: pairs.optional() }),
  ]),
  (parameters) => {
    if ('where' in parameters) {
      const conditions = Object.entries(parameters.where).flatMap(([field, wanted]) => conditionsOn(field, wanted));
      return eachTable(parameters.resources, [filtering(conditions, 'every')]);
    }
    const listed = (list: z.infer<typeof pairs> = [], test: 'eq' | 'ne'): Condition[] =>
      list.flatMap(Object.entries).map(([field, value]) => [field, test, value]);
    return eachTable(parameters.resources, [
      filtering([...listed(parameters.in, 'eq'), ...listed(parameters.out, 'ne')], 'some'),
    ]);
  },
);
