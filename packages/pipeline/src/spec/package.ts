// What passes from one step of a spec to the next: a descriptor, and the rows of each of its local resources.

import { posix } from 'node:path';
import {
  type Field,
  listNames,
  type OpenSchema,
  parseTableSchema,
  plainFields,
  quote,
  RunError,
  redescribe,
  toTableSchema,
  without,
} from '@decant/core';
import type { Descriptor, ResourceDescriptor } from '../executor/descriptor.ts';
import type { RawRows } from '../executor/rows.ts';
import type { Graph } from '../graph/graph.ts';
import type { Outlet, Table } from '../graph/table.ts';
import { wholeMatch } from '../patterns.ts';

export interface Resource {
  readonly name: string;
  /** Steps on rows leave its schema behind. `settle` brings it up to date. */
  readonly descriptor: ResourceDescriptor;
  /** Left out if it is remote. */
  readonly rows?: Outlet;
  /** The same rows as an executor wrote them, which the next executor reads in place of `rows`. */
  readonly raw?: RawRows;
}

export type LocalResource = Resource & { readonly rows: Outlet };

export interface Package {
  readonly properties: Readonly<Record<string, unknown>>;
  readonly resources: readonly Resource[];
  /** The resources are the files of a shell step, and no step has touched them. */
  readonly isOfFiles?: boolean;
}

/** A name, a regular expression, an index, or a list of those. */
export type Selector = string | number | readonly (string | number)[] | undefined;

export function hasRows(resource: Resource): resource is LocalResource {
  return resource.rows !== undefined;
}

export function descriptorOf({ properties, resources }: Package): Descriptor {
  return { ...properties, resources: resources.map(({ descriptor }) => descriptor) };
}

/** The name of a file or URL, without its folder, query and extensions. */
export function stemOf(location: string): string {
  return posix.parse(posix.basename(location.replace(/[?#].*/s, '')).replace(/\.gz$/, '')).name || 'data';
}

/** Its own name, or else that of its file. */
export function nameOf({ name, path, url }: ResourceDescriptor): string {
  return name ?? stemOf(path ?? url ?? '');
}

export function pathFor(name: string): string {
  return `data/${fileNameFor(name)}.csv`;
}

export function fileNameFor(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 100) || 'data';
}

/** The package with further resources. One whose name is taken gets a number. */
export function withAdded(pack: Package, added: readonly Omit<Resource, 'name'>[]): Package {
  const resources = [...pack.resources];
  const taken = new Set(resources.map(({ name }) => name));
  for (const resource of added) {
    const wanted = nameOf(resource.descriptor);
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
    taken.add(name);
    const isRenamed = name !== wanted;
    resources.push({
      ...resource,
      name,
      descriptor: isRenamed ? { ...resource.descriptor, name } : resource.descriptor,
    });
  }
  return { properties: pack.properties, resources };
}

/** Changes the chosen resources, one after another. */
export async function withChanged<Chosen extends Resource>(
  pack: Package,
  chosen: readonly Chosen[],
  change: (resource: Chosen) => Resource | Promise<Resource>,
): Promise<Package> {
  const changed = new Map<Resource, Resource>();
  for (const resource of chosen) changed.set(resource, await change(resource));
  return { properties: pack.properties, resources: pack.resources.map((each) => changed.get(each) ?? each) };
}

/** The same resource with other rows. */
export function withRows({ name, descriptor }: Resource, rows: Outlet): LocalResource {
  return { name, descriptor, rows };
}

function matching(names: readonly string[], wanted: string | number): string[] {
  if (typeof wanted === 'number') return names.slice(wanted, wanted + 1 || undefined);
  if (names.includes(wanted)) return [wanted];
  const pattern = wholeMatch(wanted);
  return names.filter((name) => pattern.test(name));
}

/** The names that a selector means, in their own order. Each part of it must find one. */
export function chooseNames(names: readonly string[], selector: Selector): string[] {
  if (selector === undefined) return [...names];
  const chosen = [selector].flat().flatMap((wanted) => {
    const found = matching(names, wanted);
    if (found.length > 0) return found;
    const hint = names.length > 0 ? `The resources are ${listNames(names)}.` : 'There are none yet.';
    throw new RunError('NOT_FOUND', `There is no resource ${quote(String(wanted))}.`, { hint });
  });
  return names.filter((name) => chosen.includes(name));
}

export function choose({ resources }: Package, selector: Selector): Resource[] {
  const names = chooseNames(
    resources.map(({ name }) => name),
    selector,
  );
  return resources.filter(({ name }) => names.includes(name));
}

/** Those of the chosen resources that have rows. There must be one. */
export function chooseTables(pack: Package, selector: Selector): LocalResource[] {
  const chosen = choose(pack, selector);
  if (chosen.some(hasRows)) return chosen.filter(hasRows);
  const ofNone = pack.isOfFiles ? 'The shell step before it wrote no file.' : 'Begin with "load".';
  const hint = chosen.length > 0 ? 'Remote resources have none until the step "downloader".' : ofNone;
  throw new RunError('INVALID_OPTION', 'No rows reach this step.', { hint });
}

/** The types and spellings that a schema declares. Its key and its constraints are for `validate`. */
export function declaredFields(schema: OpenSchema): Promise<Field[]> {
  const fields = schema.fields.map((field) => without(field, ['constraints']));
  return parseTableSchema({ ...schema, fields, primaryKey: undefined });
}

export function declaredKeyOf({ descriptor }: Resource): string[] {
  return [(descriptor.schema?.primaryKey as string | string[] | undefined) ?? []].flat();
}

function schemaOf({ fields }: Table, resource: Resource): OpenSchema {
  const key = declaredKeyOf(resource);
  const keepsKey = key.length > 0 && key.every((part) => fields.some(({ name }) => name === part));
  const schema = redescribe(plainFields(fields), resource.descriptor.schema);
  return {
    ...schema,
    // Table Schema's datetime may have a zone, so that a reader would have to see every value to know.
    fields: schema.fields.map((field, index) =>
      fields[index].type === 'datetime'
        ? { ...field, decant: { ...(field.decant as object), type: 'datetime' } }
        : field,
    ),
    primaryKey: keepsKey ? key : toTableSchema(fields).primaryKey,
  };
}

/** Opens a resource, and makes its schema true of its rows, which are in plain spelling from here on. */
export async function settle(resource: LocalResource, graph: Graph): Promise<LocalResource & { table: Table }> {
  const table = await graph.typed(resource.rows);
  const descriptor = { ...resource.descriptor, schema: schemaOf(table, resource) };
  return { name: resource.name, descriptor, rows: async () => table, table };
}
