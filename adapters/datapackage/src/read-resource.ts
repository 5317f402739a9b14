import {
  type Catalog,
  type Column,
  DataError,
  DecantError,
  distinctNames,
  type Field,
  messageOf,
  namesOf,
  noSuchDataset,
  nullColumn,
  packText,
  parseTableSchema,
  type RawBatch,
  type ReadRequest,
  RunError,
  type Table,
  TextColumn,
  throwIfAborted,
  type UntypedField,
} from '@decant/core';
import { isDelimited, openContent } from './content.ts';
import { type Dialect, type Resource, type Schema, VERSION } from './descriptor.ts';
import { matchFields } from './match-fields.ts';
import { hasUnheldKey, metadataOf, withoutBrokenClaims } from './metadata.ts';
import type { Package } from './package.ts';
import { settleTypes } from './settle-types.ts';

/** Version 1 of the standard allows a name twice. */
async function fieldsOf(schema: Schema): Promise<Field[]> {
  const names = distinctNames(schema.fields.map(({ name }) => name));
  const fields = schema.fields.map((field, index) => ({ ...field, name: names[index] }));
  return parseTableSchema({ ...schema, fields }).catch((cause) => {
    if (cause instanceof DecantError) throw cause;
    throw new DataError('BAD_SYNTAX', `The schema is not valid at ${messageOf(cause)}.`, { cause });
  });
}

/** In a package that Decant didn't write, `""` is null unless the schema says otherwise, as the standard has it. */
function withMarkers(field: Field, { nullSequence }: Dialect): Field {
  const markers = [...(field.missingValues ?? ['']), ...(nullSequence === undefined ? [] : [nullSequence])];
  return { ...field, missingValues: markers };
}

/** Where the empty string is not a marker, an empty cell is that string. */
function withoutNulls(column: Column): Column {
  if (!(column instanceof TextColumn)) return column;
  return packText(
    column.values().map((text) => String(text ?? '')),
    'untyped',
  );
}

function untyped({ nullable, primaryKey, description }: Field): Omit<UntypedField, 'name'> {
  return { nullable, primaryKey, description };
}

/** The names of a table's columns. Records may have a key at any point, so all of them are read. */
async function columnNames(table: Table, isGrid: boolean): Promise<string[]> {
  const names = new Set<string>();
  for await (const batch of table.batches()) {
    for (const name of batch.names) names.add(name);
    if (isGrid) break;
  }
  return [...names];
}

export async function readResource(pack: Package, resource: Resource, request: ReadRequest): Promise<Table> {
  if (resource.decant && resource.decant.version !== VERSION) {
    throw new RunError('UNSUPPORTED', 'A newer Decant wrote the resource.', { hint: 'Upgrade to read it.' });
  }
  const [schema, dialect] = await Promise.all([pack.schemaOf(resource), pack.dialectOf(resource)]);
  const content = await openContent(pack, resource, dialect, request);
  const factsUnder = (held?: Schema): Table['facts'] => ({
    ...content.facts,
    format: 'datapackage',
    metadata: metadataOf(pack, resource, held),
  });
  if (!schema?.fields.length) return { ...content, facts: factsUnder(schema) };
  try {
    const table = await underSchema(content, { resource, schema, dialect }, request);
    return { ...table, facts: factsUnder(withoutBrokenClaims(schema, table.fields)) };
  } catch (error) {
    await content.close?.();
    throw error;
  }
}

/** The content's columns as the schema's fields, and then any that it leaves out. */
async function underSchema(
  content: Table,
  { resource, schema, dialect }: { resource: Resource; schema: Schema; dialect: Dialect },
  request: ReadRequest,
): Promise<Table & Required<Pick<Table, 'fields'>>> {
  const declared = await fieldsOf(schema);
  const isGrid = isDelimited(resource);
  const described = declared.map((field) => (resource.decant || !isGrid ? field : withMarkers(field, dialect)));
  const found = await columnNames(content, isGrid);
  // Records need not have every key, and their order means nothing.
  const isKeyed =
    !isGrid && content.facts?.headerLines === undefined && found.some((name) => namesOf(declared).includes(name));
  const sources =
    found.length === 0
      ? []
      : matchFields(namesOf(declared), found, isKeyed ? 'partial' : schema.fieldsMatch, request.notify);
  const extras = found.filter((name) => !sources.includes(name));
  const names = distinctNames([...namesOf(declared), ...extras]);

  async function* batches(...partition: Parameters<Table['batches']>): AsyncGenerator<RawBatch> {
    for await (const batch of content.batches(...partition)) {
      throwIfAborted(request.signal);
      const byName = new Map<string | undefined, Column>(
        batch.names.map((name, index) => [name, batch.columns[index]]),
      );
      const columnOf = (name: string | undefined): Column => byName.get(name) ?? nullColumn(batch.positions.length);
      const columns = described.map(({ type, missingValues }, index) => {
        const keepsEmpty = isGrid && type === 'string' && missingValues?.includes('') === false;
        return keepsEmpty ? withoutNulls(columnOf(sources[index])) : columnOf(sources[index]);
      });
      const optional = batch.optional?.filter((name) => extras.includes(name));
      yield { ...batch, names, columns: [...columns, ...extras.map(columnOf)], optional };
    }
  }
  const hasEveryField = found.length === 0 || !sources.includes(undefined);
  const isChecked = resource.decant !== undefined && hasEveryField && !hasUnheldKey(schema);
  const settled = isChecked ? described : await settleTypes(described, batches(), request.notify, request.limit);
  // Where values have types of their own, as in JSON, a field that takes any keeps them.
  const takesAny = (index: number): boolean =>
    !isGrid && settled[index].type === 'string' && (schema.fields[index].type ?? 'any') === 'any';
  const fields = names.map((name, index) =>
    index >= settled.length || takesAny(index)
      ? { name, ...(settled[index] && untyped(settled[index])) }
      : settled[index],
  );
  return { ...content, batches, fields };
}

export function catalogOf(pack: Package): Catalog {
  const names = [...pack.tables.keys()];
  return {
    names,
    resolve: (wanted) => names.find((name) => pack.tables.get(name)?.name === wanted),
    async read(request) {
      const resource = pack.tables.get(request.dataset);
      if (!resource) throw noSuchDataset(undefined, names, request.dataset);
      return readResource(pack, resource, request);
    },
  };
}
