import { tableSchemaShape, zodIssues } from '@decant/core/table-schema';
import { z } from 'zod';
import { type Check, type ChecksDocument, FIELDS_MATCHES } from './check.ts';

const size = z.int().nonnegative();
const bound = z.union([z.number(), z.string()]);
const names = z.union([z.string(), z.array(z.string()).min(1)]);
const fieldsMatch = z.enum(FIELDS_MATCHES);
const gravity = {
  severity: z.enum(['error', 'warning']),
  tolerance: z.union([size, z.string().regex(/^\d+(\.\d+)?%$/)], 'Give a count of rows, or a share such as 0.5%'),
};
const constraints = {
  required: z.boolean(),
  unique: z.boolean(),
  enum: z.array(z.json()),
  pattern: z.string(),
  minimum: bound,
  maximum: bound,
  exclusiveMinimum: bound,
  exclusiveMaximum: bound,
  minLength: size,
  maxLength: size,
  jsonSchema: z.record(z.string(), z.unknown()),
  maxNullRatio: z.number().min(0).max(1),
  maxAge: z.string().regex(/^\d{1,6}[smhd]$/, 'Give a duration, such as 90m, 24h or 7d'),
};
const foreignKey = z.object({ fields: names, reference: z.object({ resource: z.string().optional(), fields: names }) });
const { name: _, constraints: __, ...declaration } = tableSchemaShape.fields.element.shape;

// A misspelt rule would be a check that can't fail, so unknown keys are refused wherever rules go.
const check = z
  .strictObject({
    ...declaration,
    ...gravity,
    ...constraints,
    name: z.string(),
    field: z.string(),
    optional: z.boolean(),
    primaryKey: names,
    uniqueKey: names,
    foreignKey,
    columns: z.array(z.string()),
    fieldsMatch,
    rowCount: z.strictObject({ min: size, max: size }).partial(),
    where: z.custom<Check['where']>((value) => typeof value === 'function', 'Give a function, in a JavaScript module'),
  })
  .partial();

const field = z
  .object({
    ...declaration,
    ...gravity,
    ...constraints,
    constraints: z.strictObject(constraints).partial(),
    categories: z.array(z.union([bound, z.object({ value: bound })])),
  })
  .partial()
  .extend({ name: z.string() });

const document = z
  .object({
    ...tableSchemaShape,
    fields: z.array(field),
    // The published profile has it as a list, though the standard's text does not.
    fieldsMatch: z.union([fieldsMatch, z.tuple([fieldsMatch]).transform(([only]) => only)]),
    uniqueKeys: z.array(z.array(z.string()).min(1)),
    foreignKeys: z.array(foreignKey),
    checks: z.array(check),
  })
  .partial();

export function validChecks(content: unknown): ChecksDocument {
  const result = document.safeParse(Array.isArray(content) ? { checks: content } : content);
  if (result.success) return result.data;
  throw new Error(zodIssues(result.error));
}
