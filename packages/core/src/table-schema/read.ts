import { readFile } from 'node:fs/promises';
import { messageOf, RunError } from '../errors.ts';
import {
  checkFields,
  type Field,
  type FieldType,
  isNumeric,
  isTemporal,
  type Spelling,
  withPrimaryKey,
} from '../field.ts';
import { quote } from '../wording.ts';
import { SCHEMA_TYPES, type TableSchema, type TableSchemaField } from './types.ts';

const FIELD_TYPE_OF = new Map<string, FieldType>([
  ...(['string', 'integer', 'boolean', 'date', 'time', 'datetime'] as const).map((type) => [type, type] as const),
  ...(['object', 'array', 'geojson'] as const).map((type) => [type, 'json'] as const),
  ...(['any', 'list', 'yearmonth', 'duration', 'geopoint'] as const).map((type) => [type, 'string'] as const),
  ['number', 'decimal'],
  ['year', 'integer'],
]);

function typeOf({ name, type = 'any', format, decant }: TableSchemaField): FieldType {
  // The extension refines the type, unless the type has been edited since.
  if (decant?.type && SCHEMA_TYPES[decant.type] === type) return decant.type;
  if (type === 'string' && format === 'binary') return 'binary';
  const known = FIELD_TYPE_OF.get(type);
  if (known) return known;
  throw new RunError('INVALID_OPTION', `The schema gives the unknown type ${quote(type)}.`, {
    field: name,
    hint: `Table Schema has ${[...FIELD_TYPE_OF.keys()].join(', ')}.`,
  });
}

function spellingOf(field: TableSchemaField, type: FieldType): Spelling {
  const { format, decimalChar, groupChar, bareNumber, trueValues, falseValues, decant } = field;
  if (isTemporal(type))
    return { pattern: format?.includes('%') ? format.replace(/^fmt:/, '') : undefined, order: decant?.order };
  if (!isNumeric(type)) return { trueValues, falseValues };
  const decimalMark = decimalChar === ',' || (!decimalChar && groupChar === '.') ? ',' : '.';
  return { decimalMark, groupMark: groupChar, affixes: bareNumber === false };
}

function toField(field: TableSchemaField, schema: TableSchema): Field {
  const type = typeOf(field);
  const { type: _, order: __, ...extension } = field.decant ?? {};
  const markers = field.missingValues ?? schema.missingValues;
  return {
    ...extension,
    name: field.name,
    type,
    label: field.title,
    description: field.description,
    nullable: field.constraints?.required ? false : undefined,
    maxLength: field.constraints?.maxLength,
    missingValues: markers?.map((marker) => (typeof marker === 'string' ? marker : marker.value)),
    spelling: spellingOf(field, type),
  };
}

/** The fields of a Frictionless Table Schema. */
export function fromTableSchema(schema: TableSchema): Field[] {
  const fields = checkFields(schema.fields.map((field) => toField(field, schema)));
  return withPrimaryKey(fields, [schema.primaryKey ?? []].flat());
}

/** The fields of a document that should be a Table Schema. */
export async function parseTableSchema(document: unknown): Promise<Field[]> {
  const { checkTableSchema } = await import('./check.ts');
  return fromTableSchema(checkTableSchema(document));
}

/** Reads and checks a Table Schema in JSON or YAML. */
export async function readSchemaFile(path: string): Promise<TableSchema> {
  const [{ parse }, { checkTableSchema }] = await Promise.all([import('yaml'), import('./check.ts')]);
  try {
    return checkTableSchema(parse(await readFile(path, 'utf8')));
  } catch (cause) {
    throw new RunError('INVALID_OPTION', `The schema can't be read: ${messageOf(cause)}`, { dataset: path, cause });
  }
}
