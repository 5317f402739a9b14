// Computed fields, as data.

import {
  type BadCell,
  type Batch,
  compareValues,
  converterFor,
  type Field,
  type FieldType,
  indexOfField,
  isNumeric,
  namesOf,
  quote,
  RunError,
  range,
  textOf,
  type Value,
  ValueColumn,
  withPrimaryKey,
} from '@decant/core';
import { z } from 'zod';
import { blanksTypedLike } from '../../graph/blanks.ts';
import type { BuiltIn } from '../../graph/operator.ts';
import { commonField } from '../../graph/unite-fields.ts';
import { builtIn } from '../plan.ts';
import { type Arithmetic, exactly, IN_FLOATS, type Numeric, toFloat } from './arithmetic.ts';
import { eachTable } from './each-table.ts';
import { anyValue, forResources, isNumber, oneOrMore, word } from './shapes.ts';

const OPERATIONS = [
  'constant',
  'format',
  'join',
  'coalesce',
  'min',
  'max',
  'sum',
  'subtract',
  'multiply',
  'divide',
  'avg',
] as const;
const PLACEHOLDER = /\{\{|\}\}|\{([^{}]+)\}/g;

const formula = z.strictObject({
  target: word,
  operation: z.enum(OPERATIONS),
  source: oneOrMore(
    anyValue.refine((value) => typeof value === 'string' || isNumber(value), 'must be a field or a number.'),
  )
    .describe('The names of fields, and numbers.')
    .optional(),
  with: anyValue.describe('The value of constant, the separator of join, or the template of format.').optional(),
});

type Formula = z.infer<typeof formula>;

interface Computation {
  readonly type: FieldType;
  compute(operands: Value[]): Value;
}

function typeOfConstant(value: Value): FieldType {
  if (isNumber(value)) return typeof value === 'bigint' || Number.isSafeInteger(value) ? 'integer' : 'decimal';
  return typeof value === 'boolean' ? 'boolean' : typeof value === 'string' || value === null ? 'string' : 'json';
}

function present(operands: readonly Value[]): NonNullable<Value>[] {
  return operands.filter((value) => value !== null);
}

/** `sum` and `avg` pass over a null. In the others it makes the result null. */
function calculation(operation: Arithmetic | 'divide' | 'avg', fields: readonly Field[]): Computation {
  const stray = fields.find(({ type }) => !isNumeric(type));
  if (stray)
    throw new RunError('INVALID_OPTION', `${operation} needs numbers, but its type is ${stray.type}.`, {
      field: stray.name,
    });
  const type = (['float', 'decimal'] as const).find((wide) => fields.some((field) => field.type === wide)) ?? 'integer';
  const fold = (by: Arithmetic, numbers: Numeric[]): Numeric =>
    type === 'float'
      ? numbers.map(toFloat).reduce((a, b) => IN_FLOATS[by](a, b))
      : numbers.reduce((a, b) => exactly(by, a, b));
  return {
    type: operation === 'divide' || operation === 'avg' ? 'float' : type,
    compute(operands) {
      const numbers = present(operands) as Numeric[];
      if (numbers.length < (operation === 'sum' || operation === 'avg' ? 1 : operands.length)) return null;
      if (operation === 'avg') return toFloat(fold('sum', numbers)) / numbers.length;
      if (operation !== 'divide') return fold(operation, numbers);
      const [dividend, ...divisors] = numbers.map(toFloat);
      return divisors.includes(0) ? null : divisors.reduce((a, b) => a / b, dividend);
    },
  };
}

function computationOf({ target, operation, with: extra = null }: Formula, fields: readonly Field[]): Computation {
  const words = extra === null ? '' : textOf(extra);
  switch (operation) {
    case 'constant':
      return { type: typeOfConstant(extra), compute: () => extra };
    case 'join':
      return { type: 'string', compute: (operands) => present(operands).map(textOf).join(words) };
    case 'format':
      return {
        type: 'string',
        compute: (operands) =>
          words.replace(PLACEHOLDER, (braces, name) => (name ? textOf(operands.shift() ?? '') : braces[0])),
      };
    case 'coalesce':
      return { type: commonField(target, fields).type, compute: (operands) => present(operands)[0] ?? null };
    case 'min':
    case 'max': {
      const { type } = commonField(target, fields);
      const compute = (operands: Value[]): Value =>
        present(operands)
          .sort((a, b) => compareValues(a, b, type))
          .at(operation === 'min' ? 0 : -1) ?? null;
      return { type, compute };
    }
    default:
      return calculation(operation, fields);
  }
}

function operandsOf({ target, operation, source, with: extra }: Formula): Value[] {
  const takesWith = operation === 'constant' || operation === 'format';
  if ((takesWith ? extra : source) === undefined) {
    throw new RunError(
      'INVALID_OPTION',
      `For ${quote(target)}, ${operation} needs ${quote(takesWith ? 'with' : 'source')}.`,
    );
  }
  if (operation !== 'format') return takesWith ? [] : (source ?? []);
  return [...String(extra).matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

/** The target takes the place of a field with its name, or else comes last. */
function deriving(wanted: Formula): BuiltIn {
  const operands = operandsOf(wanted);
  const sourcesIn = (input: readonly Field[]): Field[] =>
    operands.map((operand) =>
      typeof operand === 'string'
        ? input[indexOfField(namesOf(input), operand)]
        : { name: '', type: typeOfConstant(operand) },
    );
  return {
    name: 'derive',
    ifBlank(input) {
      if (wanted.operation === 'join' || wanted.operation === 'format') return [];
      const picks = ['coalesce', 'min', 'max'].includes(wanted.operation);
      return blanksTypedLike([...sourcesIn(input), { name: '', type: picks ? 'string' : 'integer' }]);
    },
    start(input) {
      const names = namesOf(input);
      const sources = sourcesIn(input);
      const indexes = sources.map((source) => input.indexOf(source));
      const { type, compute } = computationOf(wanted, sources);
      const field = { name: wanted.target, type };
      const convert = converterFor(field);
      const place = names.includes(field.name) ? names.indexOf(field.name) : input.length;
      const fields = (input[place]?.primaryKey ? withPrimaryKey(input, []) : input).toSpliced(place, 1, field);
      const process = (batch: Batch): Batch => {
        const columns = indexes.map((index) => batch.columns[index]?.values());
        const operandsAt = (row: number): Value[] => columns.map((cells, at) => (cells ? cells[row] : operands[at]));
        const badCells: BadCell[] = [];
        const column = convert(
          new ValueColumn(range(0, batch.length).map((row) => compute(operandsAt(row)))),
          badCells,
        );
        return batch.withColumns(fields, batch.columns.toSpliced(place, 1, column)).reject(badCells);
      };
      return { fields, process };
    },
  };
}

export const deriveStep = builtIn(
  'Computes fields from others.',
  forResources({ fields: oneOrMore(formula) }),
  ({ fields, resources }) => eachTable(resources, fields.map(deriving)),
);
