import { type Field, type FieldType, given, isNumeric } from '@decant/core';

function commonType(types: readonly FieldType[]): FieldType {
  if (types.every((type) => type === types[0])) return types[0];
  if (types.every(isNumeric)) return 'decimal';
  return types.includes('json') ? 'json' : 'string';
}

/** The greatest, if every field has one. */
function most(fields: readonly Field[], sizeOf: (field: Field) => number | undefined): number | undefined {
  const sizes = fields.map(sizeOf);
  return sizes.includes(undefined) ? undefined : Math.max(...(sizes as number[]));
}

function digitsOf(fields: readonly Field[]): Pick<Field, 'precision' | 'scale'> {
  const whole = most(fields, ({ type, precision, scale = 0 }) =>
    type === 'float' || precision === undefined ? undefined : precision - scale,
  );
  const scale = most(fields, (field) => field.scale ?? 0) ?? 0;
  return whole === undefined ? {} : { precision: whole + scale, scale };
}

/** A field that holds every value of these. */
export function commonField(name: string, fields: readonly Field[]): Field {
  const type = commonType(fields.map((field) => field.type));
  const [{ unit }] = fields;
  return given({
    name,
    type,
    ...(isNumeric(type) && digitsOf(fields)),
    inferred: fields.some(({ inferred }) => inferred) || undefined,
    unit: fields.every((field) => field.unit === unit) ? unit : undefined,
  });
}
