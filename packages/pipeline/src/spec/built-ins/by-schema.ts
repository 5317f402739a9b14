// Steps on columns whose parameters are in the terms of Table Schema.

import { type OpenSchema, quote, RunError } from '@decant/core';
import { z } from 'zod';
import { dropFields, unpivot } from '../../steps/columns/index.ts';
import { choose, declaredFields, hasRows, type LocalResource, type Resource, withChanged } from '../package.ts';
import { builtIn, type PlanContext, type StreamPlan } from '../plan.ts';
import { eachTable, through, withoutKey } from './each-table.ts';
import { fromPython, wholeName } from './python-patterns.ts';
import { redeclare } from './redeclare.ts';
import { anyValue, flag, forResources, mapping, schemaField, word } from './shapes.ts';

const typeDefinitions = z.record(z.string(), z.union([mapping, z.null()]));

/** A definition of null removes the field. */
async function withDefinitions(
  resource: Resource,
  definitions: readonly (readonly [string | RegExp, object | null])[],
  found: Set<string | RegExp>,
  context: PlanContext,
): Promise<Resource> {
  const removed: string[] = [];
  const redefine = (field: OpenSchema['fields'][number]): OpenSchema['fields'] => {
    const own = definitions.filter(([name]) =>
      typeof name === 'string' ? name === field.name : name.test(field.name),
    );
    for (const [name] of own) found.add(name);
    if (own.every(([, definition]) => definition !== null))
      return [Object.assign({}, field, ...own.map(([, each]) => each))];
    removed.push(field.name);
    return [];
  };
  const changed = await redeclare(
    resource,
    (schema) => ({ ...schema, fields: schema.fields.flatMap(redefine) }),
    context,
  );
  return hasRows(changed) && removed.length > 0 ? through(changed, [dropFields(removed)], context) : changed;
}

export const setSchemaTypes = builtIn(
  'Changes the definitions of fields, in the terms of Table Schema.',
  forResources({ types: typeDefinitions.default({}), regex: flag.optional() }),
  ({ types, regex, resources }) => {
    const definitions = Object.entries(types).map(
      ([name, definition]) => [wholeName(name, regex), definition] as const,
    );
    return {
      async transform(pack, context) {
        const found = new Set<string | RegExp>();
        const changed = await withChanged(pack, choose(pack, resources), (each) =>
          withDefinitions(each, definitions, found, context),
        );
        const stray = Object.keys(types).find((_, index) => !found.has(definitions[index][0]));
        if (stray === undefined) return changed;
        throw new RunError('UNKNOWN_FIELD', `No resource has a field ${quote(stray)}.`);
      },
    };
  },
);

export const unpivotAsSchema = forResources({
  unpivot: z.array(z.strictObject({ name: word, keys: z.record(z.string(), anyValue) })).min(1),
  extraKeyFields: z.array(schemaField),
  extraValueField: schemaField,
  regex: flag.optional(),
});

export function unpivotBySchema(parameters: z.infer<typeof unpivotAsSchema>): StreamPlan {
  const added = [...parameters.extraKeyFields, parameters.extraValueField];
  const groups = parameters.unpivot.map(({ name, keys }) => {
    const field = wholeName(name, parameters.regex);
    const spelt = (key: unknown): unknown =>
      typeof key === 'string' && field instanceof RegExp ? fromPython(key) : key;
    return {
      field,
      keys: Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, spelt(key)])) as typeof keys,
    };
  });
  const described = (resource: LocalResource): LocalResource => {
    const { schema } = resource.descriptor;
    const kept = schema?.fields.filter(({ name }) => !added.some((field) => field.name === name)) ?? [];
    return withoutKey({
      ...resource,
      descriptor: { ...resource.descriptor, schema: { ...schema, fields: [...kept, ...added] } },
    });
  };
  return {
    async transform(pack, context) {
      const fields = await declaredFields({ fields: added });
      const step = unpivot(groups, { key: fields.slice(0, -1), value: fields.at(-1) });
      return eachTable(parameters.resources, [step], described).transform(pack, context);
    },
  };
}
