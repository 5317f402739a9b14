import { z } from 'zod';
import { FIELD_TYPES } from '../field.ts';
import type { TableSchema } from './types.ts';

const text = z.string().optional();
const size = z.int().nonnegative().optional();
const words = z.array(z.string()).optional();
const markers = z.array(z.union([z.string(), z.object({ value: z.string() })])).optional();

const extension = z.object({
  type: z.enum(FIELD_TYPES).optional(),
  precision: size,
  scale: size,
  scalars: z.boolean().optional(),
  unit: text,
  analyticalType: z.enum(['flag', 'discrete', 'range', 'set', 'typeless']).optional(),
  order: z.enum(['dmy', 'mdy']).optional(),
});

const field = z.object({
  name: z.string(),
  type: text,
  format: text,
  title: text,
  description: text,
  decimalChar: z.enum(['.', ',']).optional(),
  groupChar: text,
  bareNumber: z.boolean().optional(),
  trueValues: words,
  falseValues: words,
  missingValues: markers,
  constraints: z.object({ required: z.boolean().optional(), maxLength: size }).optional(),
  decant: extension.optional(),
});

export const tableSchemaShape = {
  fields: z.array(field),
  primaryKey: z.union([z.string(), z.array(z.string())]).optional(),
  missingValues: markers,
};

export function zodIssues({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`).join('; ');
}

export function checkTableSchema(document: unknown): TableSchema {
  const result = z.object(tableSchemaShape).safeParse(document);
  if (result.success) return result.data;
  throw new Error(zodIssues(result.error));
}
