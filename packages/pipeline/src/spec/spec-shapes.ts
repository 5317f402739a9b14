import { z } from 'zod';
import { flag, mapping, text, word } from './built-ins/shapes.ts';

export const stepShape = z.strictObject({
  run: text.describe("A script in the spec's folder, in dot notation, or else a built-in step."),
  parameters: mapping.nullish(),
  validate: flag.describe('Checks the rows that come in against their schema.').optional(),
  cache: flag.describe('True keeps its output for the next run. False runs it afresh every time.').optional(),
});

const cron = text.describe('Minute, hour, day, month and weekday, in the --time-zone of decant serve (default: UTC).');

export const settingsShape = z
  .strictObject({
    title: z.string(),
    description: z.string(),
    schedule: z.union([z.strictObject({ crontab: cron }), z.strictObject({ cron })]),
    dependencies: z
      .array(z.union([text, z.strictObject({ pipeline: text }), z.strictObject({ datapackage: text })]))
      .describe('Pipelines that run first, and Data Packages that must exist.'),
    environment: z
      .record(z.string(), z.union([word, z.boolean().transform(String)]))
      .describe('For executors and commands.'),
    input: text.describe("The file, glob or folder that a first shell step reads. By default the spec's folder."),
  })
  .partial();
