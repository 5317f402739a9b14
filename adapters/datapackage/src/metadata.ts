// What a descriptor says beyond fields and types, and how it outlives a new version of the data.
import {
  type Field,
  fromTableSchema,
  isPlainObject,
  type JsonObject,
  type TableSchema,
  toTableSchema,
} from '@decant/core';
import {
  checked,
  type Descriptor,
  descriptorShape,
  type Resource,
  type Schema,
  VERSION,
  without,
} from './descriptor.ts';
import type { Package } from './package.ts';

/** These describe the bytes of a resource, and are untrue of any others. */
const OF_BYTES = [
  'url',
  'data',
  'bytes',
  'hash',
  'stats',
  'rows',
  'fields',
  'count_of_rows',
  'compression',
  'innerPath',
  'extrapaths',
  'scheme',
];
/** These say how values are spelt, which is plainly once they are written again. */
const OF_SPELLING = [
  'decimalChar',
  'groupChar',
  'bareNumber',
  'trueValues',
  'falseValues',
  'missingValues',
  'example',
  'decant',
];
const OF_TYPE = ['type', 'format', 'constraints', 'categories', 'categoriesOrdered'];

const DIALECT = {
  delimiter: ',',
  quoteChar: '"',
  doubleQuote: true,
  skipInitialSpace: false,
  lineTerminator: '\n',
  header: true,
};

/** The package as it would be with only this resource, for a target that is a package too. */
export function metadataOf(pack: Package, resource: Resource, schema: Schema | undefined): JsonObject {
  const resources = [{ ...without(resource, [...OF_BYTES, 'path', 'dialect', 'decant']), schema }];
  return { dataPackage: { ...without(pack.descriptor, OF_BYTES), resources } as JsonObject };
}

export function packageIn(metadata: JsonObject | undefined): Descriptor | undefined {
  return metadata?.dataPackage ? checked(descriptorShape, metadata.dataPackage, 'descriptor') : undefined;
}

/** A field keeps its old description. If its values are of the same type, it keeps its constraints and its finer type. */
function describeField(field: Field, old: Schema['fields'][number] | undefined): Schema['fields'][number] {
  const [fresh] = toTableSchema([field]).fields;
  // Otherwise other readers would take "" for a missing value, and find the constraint broken.
  const markers = field.type === 'string' && field.nullable === false ? { missingValues: [] } : {};
  if (!old) return { ...fresh, ...markers };
  const [{ type }] = fromTableSchema({ fields: [old] } as TableSchema);
  const isPatterned = /^(date|time|datetime)$/.test(type) && (old.format ?? 'default') !== 'default';
  // One type in Table Schema covers two of ours for numbers and for times, which are alike, and for text and bytes.
  const isAlike = type === field.type || (old.type === fresh.type && old.type !== 'string');
  if (!isAlike) return { ...without(old, [...OF_SPELLING, ...OF_TYPE]), ...fresh, ...markers };
  const kept = isPlainObject(old.constraints) ? old.constraints : {};
  // Bounds are spelt as the values were.
  const constraints = {
    ...without(kept, isPatterned ? ['minimum', 'maximum', 'enum', 'exclusiveMinimum', 'exclusiveMaximum'] : []),
    ...fresh.constraints,
  };
  return {
    ...without(old, [...OF_SPELLING, 'constraints', ...(isPatterned ? ['format'] : [])]),
    ...fresh,
    ...(type === field.type && old.type && { type: old.type }),
    ...(Object.keys(constraints).length > 0 && { constraints }),
    ...markers,
  };
}

function describeSchema(fields: readonly Field[], old: Schema | undefined): Schema {
  const byName = new Map(old?.fields.map((field) => [field.name, field]));
  const hasAll = (key: unknown): boolean => [key].flat().every((part) => fields.some(({ name }) => name === part));
  const { primaryKey = hasAll(old?.primaryKey) ? old?.primaryKey : undefined } = toTableSchema(fields);
  return {
    ...without(old ?? {}, ['missingValues', 'fieldsMatch']),
    fields: fields.map((field) => describeField(field, byName.get(field.name))),
    primaryKey,
    uniqueKeys: Array.isArray(old?.uniqueKeys) ? old.uniqueKeys.filter(hasAll) : undefined,
  };
}

/** New rows must have the values that the schema which they come under requires. */
export function withRequirements(fields: readonly Field[], schema: Schema | undefined): Field[] {
  const isRequired = ({ name, constraints }: Schema['fields'][number]): boolean =>
    [schema?.primaryKey].flat().includes(name) || (isPlainObject(constraints) && constraints.required === true);
  const required = schema?.fields.filter(isRequired).map(({ name }) => name) ?? [];
  return fields.map((field) => (required.includes(field.name) ? { ...field, nullable: false } : field));
}

export interface ResourcePlan {
  readonly dataset: string;
  readonly name: string;
  readonly path: string;
  readonly fields: readonly Field[];
  /** The resource that it replaces, or else the one that it is copied from. */
  readonly model?: Resource;
  readonly modelSchema?: Schema;
}

/** In the terms that both versions of the standard share. */
export function describeResource({ dataset, name, path, fields, model, modelSchema }: ResourcePlan): Resource {
  const isRenamed = name !== dataset;
  return {
    ...(model
      ? without(model, OF_BYTES)
      : { name, ...(isRenamed && { title: dataset }), profile: 'tabular-data-resource' }),
    name,
    path,
    format: 'csv',
    mediatype: 'text/csv',
    encoding: 'utf-8',
    dialect: DIALECT,
    schema: describeSchema(fields, modelSchema),
    decant: { version: VERSION, ...(isRenamed && { name: dataset }) },
  };
}
