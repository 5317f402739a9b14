import {
  DataError,
  type Endpoint,
  type OpenSchema,
  quote,
  type RawBatch,
  SourceStream,
  singleTableEndpoint,
  type Table,
} from '@decant/core';
import type { RawRows } from '../executor/rows.ts';
import { declaredFields } from './package.ts';

async function* withoutStrays(rows: RawRows, names: ReadonlySet<string>): AsyncGenerator<RawBatch> {
  for await (const batch of rows()) {
    const stray = batch.names.find((name) => !names.has(name));
    if (stray !== undefined) {
      throw new DataError('FIELD_MISMATCH', `A row has ${quote(stray)}, which the schema does not.`, {
        hint: 'Add the field to the schema, or take it out of the rows.',
      });
    }
    yield batch;
  }
}

/**
 * Rows of JSON as the types of their schema. They stream, unless only their values can settle a type: then they are
 * spooled. That is so with no schema, with the type `any`, and with a datetime, which may or may not have a zone.
 */
export async function typedRows(rows: RawRows, label: string, schema: OpenSchema | undefined): Promise<SourceStream> {
  const endpointOf = (table: Table): Endpoint =>
    singleTableEndpoint(label, { read: async () => ({ ...table, isOneShot: true }) });
  if (!schema?.fields.length) return new SourceStream(endpointOf({ batches: rows }));
  const declared = await declaredFields(schema);
  const isOpen = (index: number): boolean => {
    const { type = 'any', decant } = schema.fields[index];
    return (type === 'any' || type === 'datetime') && !(decant as { type?: string } | undefined)?.type;
  };
  const fields = declared.map((field, index) => (isOpen(index) ? { name: field.name } : field));
  const pins = declared.filter(({ type }, index) => isOpen(index) && type === 'datetime');
  const names = new Set(declared.map(({ name }) => name));
  return new SourceStream(endpointOf({ fields, batches: () => withoutStrays(rows, names) }), { schema: pins });
}
