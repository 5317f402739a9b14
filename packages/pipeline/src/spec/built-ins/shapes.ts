// The shapes of parameters that several steps share.

import { Decimal, FIELD_TYPES, type Value } from '@decant/core';
import { z } from 'zod';
import { expressionOf } from './python-patterns.ts';

/** A variable's value is text, so text may stand for a number or a flag. Editors see it before it is filled in. */
function orText<T>(shape: z.ZodType<T>, pattern: string, read: (text: string) => T, error: string): z.ZodType<T> {
  const spelt = z.string().regex(new RegExp(String.raw`^(${pattern}|\$\{.+\})$`), error);
  return z.union([shape, spelt.transform(read)], { error: ({ input }) => (input === undefined ? undefined : error) });
}

export const count = orText(z.int().nonnegative(), String.raw`\d+`, Number, 'must be a whole number, 0 or more.');
export const amount = orText(z.number(), String.raw`\d+(\.\d+)?`, Number, 'must be a number.');
export const flag = orText(z.boolean(), 'true|false', (text) => text === 'true', 'must be true or false.');

export const text = z.string().min(1);
export const mapping = z.record(z.string(), z.unknown());
export const anyValue = z.unknown().refine((value) => value !== undefined) as z.ZodType<Value>;
/** Text that YAML may have taken for a number, such as a field called 2020. */
export const word = z.union([z.string(), z.number().transform(String)]);

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.union([item.transform((one) => [one]), z.array(item).min(1)]);
}

export const names = oneOrMore(word);

export function isNumber(value: unknown): value is number | bigint | Decimal {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal;
}

/** A field's name, or `{ regex: … }` for every field that it matches. */
export const fieldPattern = z.union([word, z.strictObject({ regex: text })]);

export function patternOf(pattern: z.infer<typeof fieldPattern>): string | RegExp {
  return typeof pattern === 'string' ? pattern : expressionOf(pattern.regex);
}

const choice = z.union([z.string(), z.int()]);
export const selector = z
  .union([choice, z.array(choice)])
  .describe('The resources to act on: a name, a regular expression, an index, or a list. By default all.');

/** The parameters of a step that acts on each of some resources. */
export function forResources<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject({ ...shape, resources: selector.optional() });
}

export const schemaField = z.looseObject({ name: word, type: z.string().optional(), format: z.string().optional() });
export const tableSchema = z.looseObject({ fields: z.array(schemaField) });

export const typedName = z.strictObject({ name: word, type: z.enum(FIELD_TYPES) });

/** How the bytes of a table are laid out. */
export const layoutOptions = z
  .object({
    format: text,
    encoding: text,
    delimiter: text,
    quote: text,
    escape: text,
    comment: text,
    header: z.union([z.literal(false), count, z.tuple([count, count])]),
    range: text,
    nulls: z.array(word),
    keepBlankRows: flag,
    padShortRows: flag,
    expand: flag,
  })
  .partial();
