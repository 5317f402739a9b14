import {
  acceptValue,
  type BadCell,
  checkFields,
  converterFor,
  DataError,
  Decimal,
  type FieldType,
  quote,
  RunError,
  type SqlParameter,
  type Value,
  ValueColumn,
} from '@decant/core';

const TYPE_BY_TAG: Readonly<Record<string, FieldType>> = {
  Date: 'timestamp',
  'Temporal.Instant': 'timestamp',
  'Temporal.ZonedDateTime': 'timestamp',
  'Temporal.PlainDate': 'date',
  'Temporal.PlainTime': 'time',
  'Temporal.PlainDateTime': 'datetime',
};

function accepted(given: unknown): Value {
  if (given === undefined) {
    throw new RunError('INVALID_OPTION', 'A value in the SQL is undefined.', {
      hint: "Check the field's name, or give null.",
    });
  }
  if (typeof given !== 'string' || given.isWellFormed()) return acceptValue(given);
  throw new DataError('BAD_VALUE', `${quote(given)} has half of a surrogate pair, which UTF-8 can't hold.`);
}

export function parameterOf(given: unknown): SqlParameter {
  const type = given instanceof Decimal ? 'decimal' : TYPE_BY_TAG[Object.prototype.toString.call(given).slice(8, -1)];
  return { value: accepted(given), type };
}

/** Converts without loss, or refuses. */
export function typedParameterOf(given: unknown, type: FieldType): SqlParameter {
  const [field] = checkFields([{ name: 'value', type, spelling: { decimalMark: '.' } }]);
  const badCells: BadCell[] = [];
  const value = converterFor(field)(new ValueColumn([accepted(given)]), badCells).get(0);
  if (badCells.length > 0) throw new DataError('BAD_VALUE', badCells[0].reason, { value: badCells[0].value });
  return { value, type };
}
