import { isDeepStrictEqual } from 'node:util';
import { checkSameUnit, DOUBLE_DIGITS, type Field, type FieldType, given, isNumeric, isTemporal } from '@decant/core';

function commonType(a: Field, b: Field): FieldType {
  const types = [a.type, b.type];
  if (a.type === b.type) return a.type;
  if (types.every((type) => type === 'string' || isTemporal(type))) return 'string';
  if (!types.every(isNumeric)) return 'json';
  const exact = a.type === 'float' ? b : a;
  const fitsFloat = exact.precision !== undefined && exact.precision <= DOUBLE_DIGITS;
  return types.includes('float') && fitsFloat ? 'float' : 'decimal';
}

function most(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : Math.max(a, b);
}

function sizeOf(type: FieldType, a: Field, b: Field): Pick<Field, 'precision' | 'scale' | 'maxLength'> {
  if (type === 'string') return { maxLength: most(a.maxLength, b.maxLength) };
  if (isTemporal(type)) return { scale: most(a.scale, b.scale) };
  if (type !== 'integer' && type !== 'decimal') return {};
  const wholeOf = ({ precision, scale = 0 }: Field): number | undefined => precision && precision - scale;
  const whole = most(wholeOf(a), wholeOf(b));
  const scale = Math.max(a.scale ?? 0, b.scale ?? 0);
  return whole === undefined ? {} : { precision: whole + scale, scale };
}

/** The narrowest field that holds the values of both, with the first one's name and description. */
export function uniteFields(a: Field, b: Field): Field {
  if (a === b || isDeepStrictEqual(a, b)) return a;
  checkSameUnit(b, a);
  const type = commonType(a, b);
  const isScalars = type === 'json' && [a, b].every((field) => field.type !== 'json' || field.scalars);
  return given({
    name: a.name,
    type,
    ...sizeOf(type, a, b),
    nullable: a.nullable === false && b.nullable === false ? false : undefined,
    primaryKey: a.primaryKey === b.primaryKey ? a.primaryKey : undefined,
    inferred: a.inferred || b.inferred,
    scalars: isScalars || undefined,
    label: a.label ?? b.label,
    description: a.description ?? b.description,
    unit: isNumeric(type) ? (a.unit ?? b.unit) : undefined,
    analyticalType: a.type === type ? a.analyticalType : undefined,
  });
}

/** A new field for the values of all these. Unlike a union, it makes text of a mix, and drops units that differ. */
export function commonField(name: string, fields: readonly Field[]): Field {
  const { scalars, ...united } = fields
    .map(({ type, precision, scale, inferred }): Field => given({ name, type, precision, scale, inferred }))
    .reduce(uniteFields);
  if (scalars) return given({ name, type: 'string', inferred: united.inferred });
  const [{ unit }] = fields;
  return given({ ...united, unit: fields.every((field) => field.unit === unit) ? unit : undefined });
}

/** Whether the text of two fields' cells can stand in one column and be read back. */
export function areSpeltAlike(a: Field, b: Field): boolean {
  const spellingOf = ({ type, spelling, unit, missingValues }: Field): unknown => [type, spelling, unit, missingValues];
  return a === b || isDeepStrictEqual(spellingOf(a), spellingOf(b));
}
