import { quote, RunError } from '@decant/core';
import { z } from 'zod';
import { select } from '../../steps/columns/index.ts';
import { AGGREGATES } from '../../steps/keyed/aggregate/measures.ts';
import { type Aggregation, aggregate, checkUnique, dropDuplicates, join, sort } from '../../steps/keyed/index.ts';
import { locationIn } from '../locations.ts';
import {
  chooseTables,
  declaredKeyOf,
  type LocalResource,
  type Package,
  pathFor,
  type Selector,
  settle,
  withAdded,
  withChanged,
  withRows,
} from '../package.ts';
import { builtIn, type PlanContext, type StreamPlan } from '../plan.ts';
import { eachTable, type TableStep, through, withoutKey } from './each-table.ts';
import { flag, forResources, names, oneOrMore, text, word } from './shapes.ts';

const measured = z.union([word, z.literal(true)]).optional();
const measures = z.strictObject(Object.fromEntries(AGGREGATES.map((name) => [name, measured])));
const aggregation = measures as z.ZodType as z.ZodType<Aggregation>;

/** The fields of a key that is written as a list, or as a template such as `{last}, {first}`. */
const templateKey = z.union([
  z
    .string()
    .regex(/^[^{}]*(\{[^{}:!]+\}[^{}]*)+$/, 'must be a list of fields, or a template such as {year}-{month}.')
    .transform((template) => [...template.matchAll(/\{(.+?)\}/g)].map(([, name]) => name)),
  z.array(word).min(1),
]);

const sortKey = z.union([
  word,
  z.strictObject({
    field: word,
    order: z.enum(['asc', 'desc']).optional(),
    nulls: z.enum(['first', 'last']).optional(),
  }),
]);

function onlyTable(pack: Package, name: string): LocalResource {
  const [table, other] = chooseTables(pack, name);
  if (other) throw new RunError('AMBIGUOUS_DATASET', `${quote(name)} matches several resources.`);
  return table;
}

interface Joining {
  readonly other: string;
  readonly selector: Selector;
  /** The other resource stays in the package. */
  readonly isKept: boolean;
  /** A row may have several matches. */
  readonly mayRepeat?: boolean;
}

/** Joins one resource to each of the chosen others. */
async function joined(
  pack: Package,
  step: TableStep,
  { other, selector, isKept, mayRepeat }: Joining,
  { graph, name }: PlanContext,
): Promise<Package> {
  const right = onlyTable(pack, other);
  const lefts = chooseTables(pack, selector).filter((table) => table !== right);
  if (lefts.length === 0) throw new RunError('INVALID_OPTION', `There is no table to join ${quote(other)} to.`);
  const copies = graph.fork(right.rows, lefts.length + Number(isKept));
  const changed = await withChanged(pack, [...lefts, right], (table) =>
    table === right
      ? withRows(right, copies[lefts.length])
      : withRows(
          mayRepeat ? withoutKey(table) : table,
          graph.step(step, [table.rows, copies[lefts.indexOf(table)]], name),
        ),
  );
  return isKept ? changed : { ...changed, resources: changed.resources.filter((each) => each.name !== right.name) };
}

const joinParameters = forResources({
  with: text.describe('The other table: the name of a resource, or else a location.'),
  on: z.union([names, z.record(z.string(), word)]),
  type: z.enum(['left', 'inner']).optional(),
  fields: z.union([z.array(word), z.record(z.string(), z.union([word, aggregation]))]).optional(),
  keep: flag.describe('The other resource stays in the package.').optional(),
});

function joinWith(
  { with: other, resources, keep = false, ...options }: z.infer<typeof joinParameters>,
  folder: string,
): StreamPlan {
  const location = locationIn(other, folder);
  const [withResource, withLocation] = [join(options), join({ ...options, with: location })];
  return {
    reads: /^[\w -]+$/.test(other) ? [] : [location],
    transform: (pack, context) =>
      pack.resources.some(({ name }) => name === other)
        ? joined(pack, withResource, { other, selector: resources, isKept: keep, mayRepeat: true }, context)
        : eachTable(resources, [withLocation], withoutKey).transform(pack, context),
  };
}

const gathering = z.strictObject({ name: word.optional(), aggregate: z.enum([...AGGREGATES, 'avg']).optional() });

const sourceAndTarget = z.strictObject({
  source: z.strictObject({ name: text, key: templateKey, delete: flag.optional() }),
  target: z.strictObject({ name: text, key: templateKey.nullable() }),
  fields: z.record(z.string(), gathering.nullable()).default({}),
  full: flag.default(true),
});

function aggregationOf(name: string, how: z.infer<typeof gathering> | null): Aggregation {
  const { name: from, aggregate: kind = 'any' } = how ?? {};
  return (
    kind === 'count' ? { count: from ?? true } : { [kind === 'avg' ? 'mean' : kind]: from ?? name }
  ) as Aggregation;
}

/** With no key, the target is a new resource, with a row for each key of the source. */
function joinSourceToTarget({ source, target, full, ...parameters }: z.infer<typeof sourceAndTarget>): StreamPlan {
  const entries = Object.entries(parameters.fields).map(([name, how]) => [name, aggregationOf(name, how)] as const);
  const isKept = !source.delete;
  if (target.key) {
    if (target.key.length !== source.key.length) throw new RunError('INVALID_OPTION', 'The keys differ in length.');
    const on = Object.fromEntries(target.key.map((name, index) => [name, source.key[index]]));
    const step = join({ on, type: full ? 'left' : 'inner', fields: Object.fromEntries(entries) });
    return {
      transform: (pack, context) => joined(pack, step, { other: source.name, selector: target.name, isKept }, context),
    };
  }
  const computed = Object.fromEntries(entries.filter(([name]) => !source.key.includes(name)));
  const steps = [aggregate({ by: source.key, fields: computed }), select(entries.map(([name]) => name))];
  return {
    transform(pack, context) {
      const table = onlyTable(pack, source.name);
      const [copy, onward] = context.graph.fork(table.rows, isKept ? 2 : 1);
      const { rows } = through(withRows(table, copy), steps, context);
      const resources = pack.resources.flatMap((each) =>
        each !== table ? [each] : isKept ? [withRows(table, onward)] : [],
      );
      return withAdded({ ...pack, resources }, [
        { descriptor: { name: target.name, path: pathFor(target.name) }, rows },
      ]);
    },
  };
}

export const KEYED = {
  sort: builtIn(
    'Sorts the rows.',
    z.union([
      forResources({ by: oneOrMore(sortKey) }),
      forResources({ 'sort-by': templateKey, reverse: flag.optional() }),
    ]),
    (parameters) => {
      if ('by' in parameters) return eachTable(parameters.resources, [sort(parameters.by)]);
      const order = parameters.reverse ? 'desc' : 'asc';
      return eachTable(parameters.resources, [sort(parameters['sort-by'].map((field) => ({ field, order })))]);
    },
  ),
  dropDuplicates: builtIn(
    'Keeps one of the rows that are equal in these fields, or in all.',
    forResources({ fields: names.optional(), keep: z.enum(['first', 'last']).optional() }),
    ({ fields, keep, resources }) => eachTable(resources, [dropDuplicates(fields, { keep })]),
  ),
  deduplicate: builtIn('Keeps the first row of each primary key.', forResources({}), ({ resources }) => ({
    transform: (pack, context) =>
      withChanged(pack, chooseTables(pack, resources), async (resource) => {
        const table = await settle(resource, context.graph);
        if (declaredKeyOf(table).length > 0) return through(table, [dropDuplicates(declaredKeyOf(table))], context);
        context.scope.log.write('warn', `${quote(table.name)} has no primary key, so all its rows are kept.`);
        return table;
      }),
  })),
  checkUnique: builtIn(
    'Fails at a row whose key an earlier one has.',
    forResources({ fields: names, strip: flag.optional(), ignoreCase: flag.optional() }),
    ({ fields, resources, ...options }) => eachTable(resources, [checkUnique(fields, options)]),
  ),
  aggregate: builtIn(
    'Gives a row for each group.',
    forResources({ by: names.optional(), fields: z.record(z.string(), aggregation).optional() }),
    ({ resources, ...options }) => eachTable(resources, [aggregate(options)], withoutKey),
  ),
  join: builtIn(
    "Adds the fields of another table's rows that have the same key.",
    z.union([joinParameters, sourceAndTarget]),
    (parameters, folder) => ('with' in parameters ? joinWith(parameters, folder) : joinSourceToTarget(parameters)),
  ),
};
