import { z } from 'zod';
import { multi, single, split } from '../../shell/steps.ts';
import { builtIn } from '../plan.ts';
import { count, oneOrMore, text } from './shapes.ts';

const command = {
  slug: text.describe('Names the step and its folder.').optional(),
  command: text,
  uses: oneOrMore(text).describe('Further files whose content decides its output.').optional(),
};

export const SHELL = {
  single: builtIn('Runs a bash command once.', z.strictObject(command), ({ slug = 'single', command, uses }) =>
    single(slug, command, { uses }),
  ),
  multi: builtIn(
    'Runs a bash command for each file of the step before, several at once.',
    z.strictObject({ ...command, concurrency: count.optional() }),
    ({ slug = 'multi', command, ...options }) => multi(slug, command, options),
  ),
  split: builtIn(
    'Cuts each CSV or NDJSON file into parts between its records, repeating the header.',
    z.strictObject({
      rows: count,
      encoding: text.optional(),
      delimiter: text.optional(),
      header: z.union([z.literal(false), count]).optional(),
    }),
    split,
  ),
};
