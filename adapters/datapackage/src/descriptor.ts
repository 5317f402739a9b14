import {
  type ByteSource,
  DataError,
  DecantError,
  type JsonValue,
  messageOf,
  parseJson,
  stringifyJson,
} from '@decant/core';
import { openText, readAllBytes } from '@decant/io';
import { z } from 'zod';

/** The version of a resource's `decant` property, which says that Decant wrote the resource. */
export const VERSION = 1;
const MOST_BYTES = 32 * 2 ** 20;

const text = z.string().optional();
const names = z.union([z.string(), z.array(z.string())]);

const csvDialect = z.looseObject({
  delimiter: text,
  quoteChar: text,
  escapeChar: text,
  doubleQuote: z.boolean().optional(),
  skipInitialSpace: z.boolean().optional(),
  commentChar: text,
  nullSequence: text,
  header: z.boolean().optional(),
  headerRows: z.array(z.int().positive()).optional(),
  commentRows: z.array(z.int().positive()).optional(),
  sheetName: text,
  sheetNumber: z.int().positive().optional(),
  property: text,
});
export const dialectShape = csvDialect.extend({ csv: csvDialect.optional() });

export const schemaShape = z.looseObject({
  fields: z.array(z.looseObject({ name: z.string(), type: text, format: text })),
  foreignKeys: z
    .array(z.looseObject({ fields: names, reference: z.looseObject({ resource: text, fields: names }) }))
    .optional(),
});

const resourceShape = z.looseObject({
  name: text,
  path: names.optional(),
  url: text,
  format: text,
  encoding: text,
  schema: z.union([z.string(), z.looseObject({})]).optional(),
  dialect: z.union([z.string(), z.looseObject({})]).optional(),
  decant: z.looseObject({ version: z.number(), name: text }).optional(),
});

export const descriptorShape = z.looseObject({ resources: z.array(resourceShape) });

export type Descriptor = z.infer<typeof descriptorShape>;
export type Resource = z.infer<typeof resourceShape>;
export type Schema = z.infer<typeof schemaShape>;
export type Dialect = z.infer<typeof dialectShape>;

/** Gives the document itself and not zod's copy, so that its keys keep their order. */
export function checked<T>(shape: z.ZodType<T>, document: unknown, what: string): T {
  const { error } = shape.safeParse(document);
  if (!error) return document as T;
  const [{ path, message }] = error.issues;
  throw new DataError('BAD_SYNTAX', `The ${what} is not valid at ${path.join('.') || 'its top level'}: ${message}.`);
}

export async function readJson(input: ByteSource, what: string): Promise<JsonValue> {
  try {
    return parseJson((await readAllBytes(await openText(input), MOST_BYTES, `a ${what}`)).toString());
  } catch (cause) {
    if (cause instanceof DecantError) throw cause;
    throw new DataError('BAD_SYNTAX', `The ${what} is not JSON: ${messageOf(cause)}.`, { cause });
  }
}

export async function readDescriptor(input: ByteSource): Promise<Descriptor> {
  return checked(descriptorShape, await readJson(input, 'descriptor'), 'descriptor');
}

export function bytesOfDescriptor(descriptor: Descriptor): Buffer {
  return Buffer.from(`${stringifyJson(descriptor, '  ')}\n`);
}

/** Early versions of the standard called the path `url`. */
export function pathsOf({ path, url }: Resource): string[] {
  return [path ?? url ?? []].flat();
}
