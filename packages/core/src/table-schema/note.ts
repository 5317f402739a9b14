// The fields that a table was written with, kept inside a file whose format has no place for all that they say.
import { messageOf, RunError } from '../errors.ts';
import type { Field } from '../field.ts';
import { parseTableSchema } from './read.ts';
import { toTableSchema } from './write.ts';

const VERSION = 1;

/** The fields as they are once their values are stored in plain form, whatever spelling the source had. */
export function plainFields(fields: readonly Field[]): Field[] {
  return fields.map(({ spelling, missingValues, scalars, nativeType, inferred, ...field }) =>
    inferred ? { ...field, precision: undefined, scale: undefined } : field,
  );
}

export function noteOfFields(fields: readonly Field[]): string {
  return JSON.stringify({ version: VERSION, ...toTableSchema(plainFields(fields)) });
}

export async function fieldsOfNote(note: string): Promise<Field[]> {
  try {
    const document = JSON.parse(note);
    if (document.version !== VERSION) throw new Error(`They are in version ${document.version} of their format.`);
    return await parseTableSchema(document);
  } catch (cause) {
    throw new RunError(
      'UNSUPPORTED',
      `The types that Decant stored with the table can't be read. ${messageOf(cause)}`,
      {
        hint: 'If a newer Decant wrote it, upgrade.',
        cause,
      },
    );
  }
}
