import { type Field, primaryKeyOf } from '../field.ts';
import { given } from '../options.ts';
import { type FieldExtension, SCHEMA_TYPES, type TableSchema, type TableSchemaField } from './types.ts';

function toSchemaField(field: Field): TableSchemaField {
  const { type, spelling = {}, missingValues } = field;
  const extension: FieldExtension = given({
    type: type === 'float' || type === 'timestamp' || type === 'json' ? type : undefined,
    // Sizes that were merely seen would refuse next month's file.
    precision: field.inferred ? undefined : field.precision,
    scale: field.inferred ? undefined : field.scale,
    scalars: field.scalars,
    unit: field.unit,
    analyticalType: field.analyticalType,
    order: spelling.pattern ? undefined : spelling.order,
  });
  const constraints = given({ required: field.nullable === false || undefined, maxLength: field.maxLength });
  return given({
    name: field.name,
    type: SCHEMA_TYPES[type],
    format: type === 'binary' ? 'binary' : (spelling.pattern ?? (spelling.order && 'any')),
    title: field.label,
    description: field.description,
    decimalChar: spelling.decimalMark === ',' ? ',' : undefined,
    groupChar: spelling.groupMark,
    bareNumber: spelling.affixes || (field.inferred && field.unit) ? false : undefined,
    trueValues: spelling.trueValues && [...spelling.trueValues],
    falseValues: spelling.falseValues && [...spelling.falseValues],
    missingValues: missingValues && [...new Set([...(type === 'string' ? [] : ['']), ...missingValues])],
    constraints: Object.keys(constraints).length > 0 ? constraints : undefined,
    decant: Object.keys(extension).length > 0 ? extension : undefined,
  });
}

/** Fields as a Frictionless Table Schema, which the `schema` option accepts. */
export function toTableSchema(fields: readonly Field[]): TableSchema {
  const primaryKey = primaryKeyOf(fields);
  return { fields: fields.map(toSchemaField), ...(primaryKey.length > 0 && { primaryKey }) };
}
