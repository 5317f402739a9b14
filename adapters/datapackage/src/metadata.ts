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
    schema: redescribe(fields, modelSchema),
    decant: { version: VERSION, ...(isRenamed && { name: dataset }) },
  };
}
