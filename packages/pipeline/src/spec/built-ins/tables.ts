// Steps on whole resources, and on rows.
import { z } from 'zod';
import { oneAfterAnother } from '../../graph/fan-in.ts';
import type { Operator } from '../../graph/operator.ts';
import { sourceOfShellFiles } from '../../shell/read-back.ts';
import { rename, select } from '../../steps/columns/index.ts';
import { flatten, print } from '../../steps/rows/index.ts';
import {
  choose,
  chooseTables,
  hasRows,
  type LocalResource,
  type Package,
  pathFor,
  type Resource,
  settle,
  withAdded,
  withRows,
} from '../package.ts';
import { builtIn, type PlanContext } from '../plan.ts';
import { deriveStep } from './derive.ts';
import { eachTable, through, withRenamedFields } from './each-table.ts';
import { filterStep } from './filter.ts';
import { count, flag, forResources, names, selector, text, word } from './shapes.ts';

const concatenation = z
  .strictObject({
    resources: selector,
    sources: selector,
    target: z.looseObject({ name: text.optional(), path: text.optional() }),
    fields: z.record(z.string(), z.array(word).nullable()).describe('The fields to keep, each with its other names.'),
  })
  .partial();

/** A part begins only when the one before has ended, for there may be thousands. */
const IN_TURN: Operator = {
  name: 'concatenate',
  open: async (input, scope) => oneAfterAnother(await input.separately(), scope, false),
};

type Aliases = NonNullable<z.infer<typeof concatenation>['fields']>;

/** Keeps those of the wanted fields that a table has, under their wanted names. */
async function aligned(resource: LocalResource, aliases: Aliases, context: PlanContext): Promise<LocalResource> {
  const settled = await settle(resource, context.graph);
  const has = (name: string): boolean => settled.table.fields.some((field) => field.name === name);
  const pairs = Object.entries(aliases).flatMap(([name, others]) =>
    [name, ...(others ?? [])].filter(has).map((old) => [old, name] as const),
  );
  const steps = [select(pairs.map(([old]) => old)), rename(Object.fromEntries(pairs))];
  return withRenamedFields(through(settled, steps, context), new Map(pairs));
}

/** The result takes the place of the first of its parts. The files of a shell step are typed together, as one table. */
async function concatenated(
  pack: Package,
  parameters: z.infer<typeof concatenation>,
  context: PlanContext,
): Promise<Package> {
  const { sources, resources = sources, target, fields: aliases } = parameters;
  const { graph, name: step } = context;
  const chosen = chooseTables(pack, resources);
  const files = pack.isOfFiles && resources === undefined && aliases === undefined ? context.files : undefined;
  const parts: LocalResource[] = [];
  for (const table of files ? [] : chosen)
    parts.push(aliases ? await aligned(table, aliases, context) : await settle(table, graph));
  const inputs = parts.map(({ rows }) => rows);
  const all = graph.step(files ? await sourceOfShellFiles(files) : IN_TURN, inputs, step);
  const rows = aliases ? graph.step(select(Object.keys(aliases)), [all], step) : all;
  // Reversed, because a field's last description counts. One part's constraints need not hold of another.
  const described = parts.toReversed().flatMap(({ descriptor }) => descriptor.schema?.fields ?? []);
  const schema = { fields: described.map((field) => ({ ...field, constraints: undefined })) };
  const name = target?.name ?? 'concat';
  const result: Resource = { name, descriptor: { name, path: pathFor(name), ...target, schema }, rows };
  const left = pack.resources.flatMap((each) =>
    each === chosen[0] ? [result] : chosen.some((part) => part === each) ? [] : [each],
  );
  return withAdded({ ...pack, resources: [] }, left);
}

const duplication = z
  .strictObject({ source: selector, 'target-name': text, 'target-path': text, duplicate_to_end: flag })
  .partial();

function duplicated(pack: Package, parameters: z.infer<typeof duplication>, { graph }: PlanContext): Package {
  const [original] = chooseTables(pack, parameters.source);
  const { 'target-name': name = `${original.name}_copy`, 'target-path': path = pathFor(name) } = parameters;
  const [own, copied] = graph.fork(original.rows, 2);
  const resources = pack.resources.map((each) => (each === original ? withRows(original, own) : each));
  const place = parameters.duplicate_to_end ? resources.length : pack.resources.indexOf(original) + 1;
  const copy = { name, descriptor: { ...original.descriptor, name, path }, rows: copied };
  return withAdded({ ...pack, resources: [] }, resources.toSpliced(place, 0, copy));
}

export const TABLES = {
  filter: filterStep,
  derive: deriveStep,
  add_computed_field: deriveStep,
  flatten: builtIn(
    'Replaces objects with a field for each key.',
    forResources({ fields: names.optional(), separator: text.optional(), deep: flag.optional() }),
    ({ fields, resources, ...options }) => eachTable(resources, [flatten(fields, options)]),
  ),
  print: builtIn('Logs the first rows.', forResources({ rows: count.optional() }), ({ rows, resources }) =>
    eachTable(resources, [print(rows)]),
  ),
  printer: builtIn('Logs the first rows.', forResources({ num_rows: count.optional() }), ({ num_rows, resources }) =>
    eachTable(resources, [print(num_rows)]),
  ),
  concatenate: builtIn(
    'Makes one table of several, with their fields united by name.',
    concatenation,
    (parameters) => ({
      transform: (pack, context) => concatenated(pack, parameters, context),
    }),
  ),
  duplicate: builtIn('Adds a copy of a resource.', duplication, (parameters) => ({
    transform: (pack, context) => duplicated(pack, parameters, context),
  })),
  delete_resource: builtIn(
    'Takes resources out of the package.',
    z.strictObject({ resources: selector }),
    ({ resources }) => ({
      transform(pack, { graph }) {
        const chosen = choose(pack, resources);
        for (const { rows } of chosen.filter(hasRows)) graph.drain(rows);
        return { properties: pack.properties, resources: pack.resources.filter((each) => !chosen.includes(each)) };
      },
    }),
  ),
};
