import { indexOfField, type OpenSchema, quote, RunError } from '@decant/core';
import { z } from 'zod';
import { type FiscalModel, fiscalModel } from '../../fiscal/model.ts';
import { choose, type Package, type Resource, withAdded, withChanged } from '../package.ts';
import { builtIn, type PlanContext, type StreamPlan } from '../plan.ts';
import { redeclare } from './redeclare.ts';
import { forResources, mapping, names, tableSchema, text } from './shapes.ts';

function merging(properties: Readonly<Record<string, unknown>>): StreamPlan {
  if ('resources' in properties) throw new RunError('INVALID_OPTION', "The resources can't be set as metadata.");
  return { transform: (pack) => ({ ...pack, properties: { ...pack.properties, ...properties } }) };
}

const updatePackage = builtIn('Merges its parameters into the descriptor.', mapping, merging);

const modelParameters = forResources({
  'os-types': z.record(z.string(), text).default({}),
  options: z.record(z.string(), mapping).default({}),
});

function withOsTypes(schema: OpenSchema, parameters: z.infer<typeof modelParameters>): OpenSchema['fields'] {
  const [osTypes, options] = [
    new Map(Object.entries(parameters['os-types'])),
    new Map(Object.entries(parameters.options)),
  ];
  const present = schema.fields.map(({ name }) => name);
  for (const name of [...osTypes.keys(), ...options.keys()]) indexOfField(present, name);
  return schema.fields.map((field) => ({
    ...field,
    ...options.get(field.name),
    osType: osTypes.get(field.name) ?? field.osType,
  }));
}

function hasOsTypes({ descriptor }: Resource): boolean {
  return descriptor.schema?.fields.some(({ osType }) => osType !== undefined) ?? false;
}

async function modelled(
  pack: Package,
  parameters: z.infer<typeof modelParameters>,
  context: PlanContext,
): Promise<Package> {
  const chosen = choose(pack, parameters.resources);
  const [resource, other] =
    Object.keys(parameters['os-types']).length > 0 ? chosen.slice(0, 1) : chosen.filter(hasOsTypes);
  if (!resource) throw new RunError('INVALID_OPTION', 'No field has an osType.');
  if (other) context.scope.log.write('warn', `A package has one model, so only ${quote(resource.name)} is in it.`);
  let model: FiscalModel['model'] | undefined;
  const change = (schema: OpenSchema): OpenSchema => {
    const found = fiscalModel(withOsTypes(schema, parameters));
    model = found.model;
    return { ...schema, fields: found.fields, ...(found.primaryKey.length > 0 && { primaryKey: found.primaryKey }) };
  };
  // Its formats say how values are written. Those that have their type already are not read again by them.
  const changed = await withChanged(pack, [resource], () => redeclare(resource, change, context, { isRespelt: false }));
  return { ...changed, properties: { ...changed.properties, model } };
}

const model = builtIn("Makes the fiscal model from the fields' osType.", modelParameters, (parameters) => ({
  transform: (pack, context) => modelled(pack, parameters, context),
}));

export const DESCRIPTORS = {
  metadata: builtIn('Merges properties into the descriptor.', z.strictObject({ metadata: mapping }), ({ metadata }) =>
    merging(metadata),
  ),
  add_metadata: updatePackage,
  update_package: updatePackage,
  update_resource: builtIn(
    'Merges properties into the descriptors of resources.',
    forResources({
      metadata: z.looseObject({ name: text.optional(), path: text.optional(), schema: tableSchema.optional() }),
    }),
    ({ resources, metadata: { schema, ...properties } }) => ({
      async transform(pack, context) {
        const updated = await withChanged(pack, choose(pack, resources), async (old) => {
          const resource = schema ? await redeclare(old, () => schema, context) : old;
          return { ...resource, descriptor: { ...resource.descriptor, name: resource.name, ...properties } };
        });
        return withAdded({ ...updated, resources: [] }, updated.resources);
      },
    }),
  ),
  set_primary_key: builtIn("Sets the schema's primary key.", forResources({ 'primary-key': names }), (parameters) => ({
    transform(pack, context) {
      const primaryKey = parameters['primary-key'];
      const change = (schema: OpenSchema): OpenSchema => {
        for (const part of primaryKey)
          indexOfField(
            schema.fields.map(({ name }) => name),
            part,
          );
        return { ...schema, primaryKey };
      };
      return withChanged(pack, choose(pack, parameters.resources), (each) => redeclare(each, change, context));
    },
  })),
  model,
  'fiscal.model': model,
};
