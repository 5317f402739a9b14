import { formatNamed, parsePin } from '@decant/core';
import { z } from 'zod';
import type { Corrections } from './shapes.ts';

const word = z.string().min(1).max(100);
const line = z.int().min(1);

/** Strict, so that `schema`, `query` and whatever is added to `ReadOptions` later are refused. */
export const correctionsShape: z.ZodType<Corrections> = z
  .strictObject({
    format: word,
    dataset: z.string().min(1).max(1000),
    types: z.record(z.string(), word),
    encoding: word,
    delimiter: word,
    quote: word,
    header: z.union([z.literal(false), line, z.tuple([line, line])]),
    range: word,
    nulls: z.array(z.string().max(100)).max(100),
    padShortRows: z.boolean(),
    expand: z.boolean(),
  })
  .partial();

/** Refuses what is wrong whatever the file. */
export function checkCorrections({ format, types = {} }: Corrections): void {
  if (format !== undefined) formatNamed(format);
  for (const [name, pin] of Object.entries(types)) parsePin(name, pin);
}
