import { join } from 'node:path';
import {
  Endpoint,
  given,
  isPlainObject,
  parsePin,
  type ReadOptions,
  RunError,
  redact,
  SourceStream,
  source,
  without,
} from '@decant/core';
import { isGlob, matchesOf } from '@decant/io';
import { z } from 'zod';
import { type ResourceDescriptor, urlOf } from '../../executor/descriptor.ts';
import { readOptionsFor, sourceOfShellFiles } from '../../shell/read-back.ts';
import { locationIn } from '../locations.ts';
import {
  choose,
  chooseNames,
  declaredFields,
  hasRows,
  type Package,
  pathFor,
  type Resource,
  type Selector,
  stemOf,
  withAdded,
  withChanged,
} from '../package.ts';
import { builtIn, type PlanContext, type StreamPlan } from '../plan.ts';
import { withoutExtension } from '../shell-files.ts';
import { anyValue, count, forResources, layoutOptions, names, selector, tableSchema, text } from './shapes.ts';

const OF_SHELL_STEP = /^\{previous_(?:file|dir)\}(?:\/(.*))?$/s;
const LAYOUT_KEYS = Object.keys(layoutOptions.shape);

const remoteResource = z.looseObject({ url: text, name: text.optional(), schema: tableSchema.optional() });

function remote(descriptors: readonly ResourceDescriptor[], folder: string): StreamPlan {
  return {
    reads: descriptors.map((descriptor) => locationIn(urlOf(descriptor) ?? '', folder)),
    transform: (pack) =>
      withAdded(
        pack,
        descriptors.map((descriptor) => ({ descriptor })),
      ),
  };
}

/** The fields of a schema are the ones that are read. */
async function download(resource: Resource, limit: number | undefined, context: PlanContext): Promise<Resource> {
  const { descriptor, name } = resource;
  const url = urlOf(descriptor) ?? '';
  const schema = descriptor.schema?.fields.length ? await declaredFields(descriptor.schema) : undefined;
  const layout = layoutOptions.safeParse(descriptor);
  if (layout.error) throw new RunError('INVALID_OPTION', z.prettifyError(layout.error), { dataset: name });
  const stream = source(locationIn(url, context.folder), {
    ...layout.data,
    schema,
    select: schema?.map((each) => each.name),
    limit,
  });
  return {
    name,
    descriptor: { ...without(descriptor, ['url', 'mediatype', ...LAYOUT_KEYS]), path: pathFor(stemOf(url)) },
    rows: context.graph.step(stream, [], context.name),
  };
}

const downloader = builtIn(
  'Reads the rows of remote resources, and gives each a path in place of its URL.',
  forResources({ 'limit-rows': count.optional() }),
  ({ resources, 'limit-rows': limit }) => ({
    transform(pack, context) {
      const chosen = choose(pack, resources).filter((each) => !hasRows(each) && urlOf(each.descriptor) !== undefined);
      return withChanged(pack, chosen, (resource) => download(resource, limit, context));
    },
  }),
);

/** A whole store gives a stream for each of its datasets. */
async function streamsAt(location: string, options: ReadOptions, wanted: Selector): Promise<SourceStream[]> {
  const endpoint = Endpoint.at(location, options.format);
  const datasets = await endpoint.use(async ({ connection, dataset }) =>
    connection.holdsMany && dataset === undefined && options.query === undefined ? connection.datasetNames() : [],
  );
  if (datasets.length === 0 && wanted === undefined) return [new SourceStream(endpoint, options)];
  return chooseNames(datasets, wanted).map((dataset) => new SourceStream(endpoint, { ...options, dataset }));
}

/** What comes from a Data Package brings its description along. */
async function withLoaded(
  pack: Package,
  stream: SourceStream,
  own: ResourceDescriptor,
  context: PlanContext,
): Promise<Package> {
  const table = await context.graph.typed(context.graph.step(stream, [], context.name));
  const origin = table.metadata?.dataPackage;
  const { resources, ...properties } = isPlainObject(origin) ? without(origin, ['id', 'profile']) : {};
  const [described] = (resources ?? []) as ResourceDescriptor[];
  const name = own.name ?? (await stream.names()).name ?? 'data';
  const descriptor = { ...described, ...given(own), name, path: pathFor(name) };
  return withAdded({ ...pack, properties: { ...properties, ...pack.properties } }, [
    { descriptor, rows: async () => table },
  ]);
}

const loadParameters = z
  .strictObject({
    from: text.describe('Any location. Left out after a shell step, it is the files of that step, as one table.'),
    name: text,
    resources: selector.describe('The datasets to read from a whole store. By default all.'),
    ...layoutOptions.shape,
    schema: z.union([text, tableSchema]),
    types: z.record(z.string(), text),
    select: names,
    limit: count,
    query: text,
    parameters: z.array(anyValue),
  })
  .partial();

async function streamsFor(
  from: string,
  options: ReadOptions,
  wanted: Selector,
  { files, folder }: PlanContext,
): Promise<SourceStream[]> {
  const [token, within] = OF_SHELL_STEP.exec(from) ?? [];
  if (token === undefined) return streamsAt(locationIn(from, folder), options, wanted);
  if (!files) throw new RunError('INVALID_OPTION', 'It needs a location in "from", unless it follows a shell step.');
  if (!within) return [await sourceOfShellFiles(files, options)];
  const location = join(files.folder, within);
  const picked = {
    ...files,
    files: isGlob(within) ? await matchesOf(location) : files.files.filter((file) => file === location),
  };
  const pinned = await readOptionsFor(picked, (each) => source(location, each), options, withoutExtension(within));
  return streamsAt(location, pinned, wanted);
}

function load(parameters: z.infer<typeof loadParameters>, folder: string): StreamPlan {
  const { from = '{previous_dir}', name, resources, schema, ...rest } = parameters;
  for (const [field, type] of Object.entries(rest.types ?? {})) parsePin(field, type);
  const isOfShellStep = OF_SHELL_STEP.test(from);
  const schemaFile = typeof schema === 'string' ? locationIn(schema, folder) : undefined;
  const ownSchema = typeof schema === 'string' ? undefined : schema;
  return {
    reads: [isOfShellStep ? undefined : locationIn(from, folder), schemaFile].filter((each) => each !== undefined),
    async transform(pack, context) {
      const options = given({ ...rest, schema: ownSchema ? await declaredFields(ownSchema) : schemaFile });
      const streams = await streamsFor(from, options, resources, context);
      if (name !== undefined && streams.length > 1) {
        throw new RunError('AMBIGUOUS_DATASET', "One name can't serve its several datasets.", {
          dataset: redact(from),
          hint: 'Choose one with # or "resources".',
        });
      }
      let loaded = isOfShellStep && pack.isOfFiles ? { ...pack, resources: [] } : pack;
      for (const stream of streams) loaded = await withLoaded(loaded, stream, { name, schema: ownSchema }, context);
      return loaded;
    },
  };
}

export const SOURCES = {
  simple_remote_source: builtIn(
    'Adds remote resources to the descriptor, without their rows.',
    z.strictObject({ resources: z.array(remoteResource).min(1) }),
    ({ resources }, folder) => remote(resources, folder),
  ),
  add_resource: builtIn('Adds one remote resource to the descriptor.', remoteResource, (resource, folder) =>
    remote([resource], folder),
  ),
  downloader,
  stream_remote_resources: downloader,
  load: builtIn('Reads a table, or every table of a store, from any location.', loadParameters, load),
  load_resource: builtIn(
    'Reads resources of a Data Package.',
    z.strictObject({ url: text, resource: selector, 'limit-rows': count.optional() }),
    ({ url, resource, 'limit-rows': limit }, folder) => load({ from: url, resources: resource, limit }, folder),
  ),
};
