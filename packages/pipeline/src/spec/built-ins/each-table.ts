import type { BuiltIn, Operator } from '../../graph/operator.ts';
import {
  chooseTables,
  declaredKeyOf,
  type LocalResource,
  type Resource,
  type Selector,
  settle,
  withChanged,
  withRows,
} from '../package.ts';
import type { PlanContext, StreamPlan } from '../plan.ts';

export type TableStep = BuiltIn | Operator;

export function through(
  resource: LocalResource,
  steps: readonly TableStep[],
  { graph, name }: PlanContext,
): LocalResource {
  return withRows(
    resource,
    steps.reduce((rows, step) => graph.step(step, [rows], name), resource.rows),
  );
}

/** For rows that no longer answer one for one to those that came in. */
export function withoutKey<Kind extends Resource>(resource: Kind): Kind {
  const { schema } = resource.descriptor;
  if (!schema) return resource;
  const descriptor = { ...resource.descriptor, schema: { ...schema, primaryKey: undefined, uniqueKeys: undefined } };
  return { ...resource, descriptor };
}

/** For rows that take the place of those that came in. */
export function withoutSchema(resource: LocalResource): LocalResource {
  return { ...resource, descriptor: { ...resource.descriptor, schema: undefined } };
}

export function withRenamedFields(resource: LocalResource, renames: ReadonlyMap<string, string>): LocalResource {
  const { schema } = resource.descriptor;
  if (!schema) return resource;
  const nameFor = (name: string): string => renames.get(name) ?? name;
  const fields = schema.fields.map((field) => ({ ...field, name: nameFor(field.name) }));
  return {
    ...resource,
    descriptor: {
      ...resource.descriptor,
      schema: { ...schema, fields, primaryKey: declaredKeyOf(resource).map(nameFor) },
    },
  };
}

/**
 * Runs steps of the TypeScript API on each chosen table. `amend` says what that does to its descriptor, which is first
 * rid of fields that have gone, for a step may give their names to others.
 */
export function eachTable(
  selector: Selector,
  steps: readonly TableStep[],
  amend = (resource: LocalResource): LocalResource => resource,
): StreamPlan {
  return {
    transform: (pack, context) =>
      withChanged(pack, chooseTables(pack, selector), async (resource) => {
        const current = resource.descriptor.schema ? await settle(resource, context.graph) : resource;
        return amend(through(current, steps, context));
      }),
  };
}
