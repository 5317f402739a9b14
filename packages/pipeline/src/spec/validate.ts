// `validate: true`: holds the rows that come into a step to their schemas. Their types have been checked by now.
import { listNames, quote, SourceStream, singleTableEndpoint } from '@decant/core';
import type { ChecksDocument } from '@decant/quality';
import { held } from '../graph/held.ts';
import type { Table } from '../graph/table.ts';
import { checkStep } from '../steps/columns/check.ts';
import { through } from './built-ins/each-table.ts';
import { hasRows, type Package, type Resource, settle, withChanged, withRows } from './package.ts';
import type { PlanContext } from './plan.ts';

type ForeignKey = NonNullable<ChecksDocument['foreignKeys']>[number];

/** Each with the name of the resource that it refers to. That of another package has a name that no resource here has. */
function foreignKeysOf({ name, descriptor }: Resource): { key: ForeignKey; parent: string }[] {
  return ([descriptor.schema?.foreignKeys ?? []].flat() as ForeignKey[]).map((key) => {
    const reference: Record<string, unknown> = { ...key?.reference };
    const parent = [reference.package ?? reference.datapackage ?? [], reference.resource || name].flat().join('#');
    return { key, parent };
  });
}

export async function validated(incoming: Package, context: PlanContext): Promise<Package> {
  const { graph, scope } = context;
  const wanted = new Set(
    incoming.resources
      .filter(hasRows)
      .flatMap(foreignKeysOf)
      .map(({ parent }) => parent),
  );
  const parents = new Map<string | undefined, Table>();
  const pack = await withChanged(incoming, incoming.resources.filter(hasRows), async (resource) => {
    const settled = await settle(resource, graph);
    if (!wanted.has(settled.name)) return settled;
    const table = await held(settled.table, scope);
    parents.set(settled.name, table);
    return withRows(settled, async () => table);
  });
  const endpoint = singleTableEndpoint('the package', {
    holdsMany: true,
    datasetNames: async () => [...parents.keys()].map(String),
    has: async (dataset) => parents.has(dataset),
    async read({ dataset }) {
      const { fields, batches } = parents.get(dataset) as Table;
      return { fields, batches: () => batches };
    },
  });

  return withChanged(pack, pack.resources.filter(hasRows), (resource) => {
    const keys = foreignKeysOf(resource);
    const absent = keys.flatMap(({ parent }) => (parents.has(parent) ? [] : parent));
    if (absent.length > 0) {
      const reason = `The foreign keys of ${quote(resource.name)} to ${listNames(absent)} are not validated`;
      scope.log.write('warn', `${reason}, because those rows don't come into this step.`);
    }
    const foreignKeys = keys.flatMap(({ key, parent }) => (parents.has(parent) ? key : []));
    const schema = { ...resource.descriptor.schema, foreignKeys } as ChecksDocument;
    const own = new SourceStream(endpoint, { dataset: resource.name });
    return through(resource, [checkStep(schema, { allowEmpty: true }, own)], context);
  });
}
