import { type Field, type OpenSchema, stringifyJson } from '@decant/core';
import { setTypes } from '../../steps/columns/index.ts';
import { declaredFields, hasRows, type Resource, settle } from '../package.ts';
import type { PlanContext } from '../plan.ts';
import { through } from './each-table.ts';

const OF_SPELLING = ['format', 'decimalChar', 'groupChar', 'bareNumber', 'trueValues', 'falseValues', 'missingValues'];

function spellingOf(field: OpenSchema['fields'][number] | undefined): string {
  const said = OF_SPELLING.map((key) => field?.[key]);
  return stringifyJson(said.map((value) => (value === 'default' ? undefined : value)));
}

/** Gives a resource a new schema, made from its present one. Rows that have been read are converted to suit. */
export async function redeclare(
  resource: Resource,
  change: (schema: OpenSchema) => OpenSchema,
  context: PlanContext,
  { isRespelt = true } = {},
): Promise<Resource> {
  const settled = hasRows(resource) ? await settle(resource, context.graph) : undefined;
  const { descriptor } = settled ?? resource;
  const before = descriptor.schema ?? { fields: [] };
  const schema = change(before);
  const declared = await declaredFields(schema);
  if (!settled) return { ...resource, descriptor: { ...descriptor, schema } };

  const old = new Map(before.fields.map((field) => [field.name, field]));
  const isChanged = (_: Field, index: number): boolean => {
    const field = schema.fields[index];
    const was = old.get(field.name);
    return (field.type ?? was?.type) !== was?.type || !was || (isRespelt && spellingOf(field) !== spellingOf(was));
  };
  const changed = declared.filter(isChanged);
  const { name, rows } = through(settled, changed.length > 0 ? [setTypes(changed)] : [], context);
  return { name, rows, descriptor: { ...descriptor, schema } };
}
