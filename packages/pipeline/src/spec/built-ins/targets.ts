import { basename, dirname } from 'node:path';
import {
  type Destination,
  Endpoint,
  given,
  type JsonObject,
  listNames,
  RunError,
  redact,
  WRITE_MODES,
  type WriteOptions,
} from '@decant/core';
import { z } from 'zod';
import { urlOf } from '../../executor/descriptor.ts';
import type { Outlet } from '../../graph/table.ts';
import { check } from '../../steps/columns/index.ts';
import { locationIn } from '../locations.ts';
import {
  chooseTables,
  declaredKeyOf,
  descriptorOf,
  hasRows,
  type LocalResource,
  type Package,
  type Selector,
  settle,
  withChanged,
  withRows,
} from '../package.ts';
import { builtIn, type PlanContext, type StreamPlan } from '../plan.ts';
import { flag, forResources, names, text, word } from './shapes.ts';

/** Writes a resource's rows, and passes them on. `adapt` changes only what is written. */
function written(
  resource: LocalResource,
  to: Destination,
  { graph, name }: PlanContext,
  adapt = (rows: Outlet): Outlet => rows,
): LocalResource {
  const [toTarget, onward] = graph.fork(resource.rows, 2);
  graph.write(adapt(toTarget), to, name);
  return withRows(resource, onward);
}

/** The schema's key goes along, unless the step gives another. */
async function saved(
  resource: LocalResource,
  { endpoint, settings }: Destination,
  context: PlanContext,
): Promise<LocalResource> {
  const settled = declaredKeyOf(resource).length > 0 ? await settle(resource, context.graph) : resource;
  return written(settled, { endpoint, settings: { key: declaredKeyOf(settled), ...given(settings) } }, context);
}

function save(location: string, resources: Selector, settings: WriteOptions): StreamPlan {
  return {
    hasEffects: true,
    writes: [location],
    async transform(pack, context) {
      const tables = chooseTables(pack, resources);
      const endpoint = Endpoint.at(location, settings.format);
      const isStore = await endpoint.use(
        async ({ connection, dataset }) => connection.holdsMany && dataset === undefined,
      );
      if (!isStore && tables.length > 1) {
        const reason = `It is one table, and can't hold ${listNames(tables.map(({ name }) => name))}.`;
        const hint = 'Choose one with "resources", or concatenate them first.';
        throw new RunError('AMBIGUOUS_DATASET', reason, { dataset: redact(location), hint });
      }
      return withChanged(pack, tables, (table) =>
        saved(table, { endpoint, settings: { ...settings, dataset: isStore ? table.name : undefined } }, context),
      );
    },
  };
}

/** The package that is dumped may be published, and a URL may hold a token. */
function publishable(pack: Package): JsonObject {
  const descriptor = descriptorOf(pack);
  const resources = descriptor.resources.map((resource) => {
    const url = urlOf(resource);
    return url === undefined ? resource : { ...resource, [resource.path === undefined ? 'url' : 'path']: redact(url) };
  });
  return { ...descriptor, resources } as JsonObject;
}

/** A key that the rows break stays in the descriptor, with a warning, and every row is kept. */
function dump(location: string, selector: Selector, allowEmpty: boolean | undefined): StreamPlan {
  return {
    hasEffects: true,
    writes: [location, ...(basename(location) === 'datapackage.json' ? [dirname(location)] : [])],
    async transform(incoming, context) {
      const { graph } = context;
      const pack = await withChanged(incoming, chooseTables(incoming, selector), (table) => settle(table, graph));
      const tables = chooseTables(pack, selector);
      const kept = pack.resources.filter((each) => (hasRows(each) ? tables.includes(each) : selector === undefined));
      const wholePackage = publishable({ ...pack, resources: kept });
      const endpoint = Endpoint.at(location, 'datapackage');
      return withChanged(pack, tables, (table) => {
        const primaryKey = declaredKeyOf(table);
        const adapt = (rows: Outlet): Outlet => {
          const warning = check([{ primaryKey, severity: 'warning' }], { allowEmpty: true });
          const checked = primaryKey.length > 0 ? graph.step(warning, [rows], context.name) : rows;
          return async () => ({ ...(await checked()), metadata: { wholePackage, resourceIndex: kept.indexOf(table) } });
        };
        const settings = { dataset: table.name, mode: 'replace', allowEmpty } as const;
        return written(table, { endpoint, settings }, context, adapt);
      });
    },
  };
}

const dumping = {
  allowEmpty: flag.optional(),
  format: z.literal('csv').optional(),
  'pretty-descriptor': flag.optional(),
};

const dumpToZip = builtIn(
  'Writes the descriptor and its tables as a zipped Data Package.',
  forResources({ 'out-file': text.regex(/\.zip$|\}$/i, 'must end in .zip.'), ...dumping }),
  (parameters, folder) => dump(locationIn(parameters['out-file'], folder), parameters.resources, parameters.allowEmpty),
);

const SQL_MODES = { rewrite: 'replace', append: 'append', update: 'upsert' } as const;

const sqlTable = z.strictObject({
  'resource-name': word,
  mode: z.enum(['rewrite', 'append', 'update']).default('rewrite'),
  update_keys: names.optional(),
});

export const TARGETS = {
  save: builtIn(
    'Writes tables to any location.',
    forResources({
      to: text.describe('Any location. A store with no # gets each table under its own name.'),
      mode: z.enum(WRITE_MODES).optional(),
      key: z
        .union([names, z.array(word)])
        .describe("By default the schema's. An empty list is none.")
        .optional(),
      format: text.optional(),
      delimiter: text.optional(),
      evolve: flag.optional(),
      deleteMissing: flag.optional(),
      allowEmpty: flag.optional(),
      expand: flag.optional(),
    }),
    ({ to, resources, ...settings }, folder) => save(locationIn(to, folder), resources, settings),
  ),
  dump: dumpToZip,
  dump_to_zip: dumpToZip,
  dump_to_path: builtIn(
    'Writes the descriptor and its tables as a Data Package in a folder.',
    forResources({ 'out-path': text.default('.'), ...dumping }),
    ({ 'out-path': path, resources, allowEmpty }, folder) =>
      dump(locationIn(`${path}/datapackage.json`, folder), resources, allowEmpty),
  ),
  dump_to_sql: builtIn(
    'Writes resources to the tables of a database.',
    z.strictObject({ engine: text.default('env://DPP_DB_ENGINE'), tables: z.record(z.string(), sqlTable) }),
    ({ engine, tables }, folder) => ({
      hasEffects: true,
      writes: [locationIn(engine, folder)],
      async transform(incoming, context) {
        const endpoint = Endpoint.at(locationIn(engine, folder));
        let pack = incoming;
        for (const [dataset, { 'resource-name': name, mode, update_keys: key }] of Object.entries(tables)) {
          const to = { endpoint, settings: { dataset, mode: SQL_MODES[mode], key } };
          pack = await withChanged(pack, chooseTables(pack, name), (table) => saved(table, to, context));
        }
        return pack;
      },
    }),
  ),
};
