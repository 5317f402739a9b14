// What a descriptor says beyond fields and types, and how it outlives a new version of the data.
import { type Field, isPlainObject, type JsonObject, redescribe, without } from '@decant/core';
import { checked, type Descriptor, descriptorShape, type Resource, type Schema, VERSION } from './descriptor.ts';
import type { Package } from './package.ts';

/** These describe the bytes of a resource, and are untrue of any others. */
export const OF_BYTES = [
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

/** A package that is written as a whole, in place of whatever was there, and the index of the resource at hand. */
export function wholePackageIn(metadata: JsonObject | undefined): { whole: Descriptor; index: number } | undefined {
  if (!metadata?.wholePackage) return undefined;
  return {
    whole: checked(descriptorShape, metadata.wholePackage, 'descriptor'),
    index: Number(metadata.resourceIndex),
  };
}

function constraintsOf(field: Schema['fields'][number] | undefined): JsonObject {
  return isPlainObject(field?.constraints) ? field.constraints : {};
}

function isInKey(name: string, schema: Schema | undefined): boolean {
  return [schema?.primaryKey].flat().includes(name);
}

/** Where Decant has held the rows to a key, it marks the key's fields as required. */
export function hasUnheldKey(schema: Schema): boolean {
  return schema.fields.some((field) => isInKey(field.name, schema) && constraintsOf(field).required !== true);
}

/** The schema for a copy to take along. `fields` are what its own, in order, turned out to be. */
export function withoutBrokenClaims(schema: Schema, fields: readonly Partial<Field>[]): Schema {
  const held = schema.fields.map((field, index) => {
    const { nullable, maxLength } = fields[index];
    const constraints = constraintsOf(field);
    const broken = [nullable !== false && 'required', maxLength === undefined && 'maxLength'].flatMap((name) =>
      name && constraints[name] !== undefined && constraints[name] !== false ? [name] : [],
    );
    return broken.length > 0 ? { ...field, constraints: without(constraints, broken) } : field;
  });
  return { ...(fields.some(({ primaryKey }) => primaryKey) ? schema : without(schema, ['primaryKey'])), fields: held };
}

/** New rows must have the values, and keep to the lengths, that the schema which they come under requires. */
export function withRequirements(fields: readonly Field[], schema: Schema | undefined): Field[] {
  const byName = new Map(schema?.fields.map((field) => [field.name, field]));
  return fields.map((field) => {
    const { required, maxLength } = constraintsOf(byName.get(field.name));
    return {
      ...field,
      ...((required === true || isInKey(field.name, schema)) && { nullable: false }),
      ...(field.type === 'string' && typeof maxLength === 'number' && { maxLength: field.maxLength ?? maxLength }),
    };
  });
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
    schema: redescribe(fields, modelSchema),
    decant: { version: VERSION, ...(isRenamed && { name: dataset }) },
  };
}
