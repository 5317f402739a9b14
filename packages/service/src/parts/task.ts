// What a worker is sent. It names a source and a target, and holds no secret, no SQL and no code.
import type { Field, JsonObject, Notice, Typing } from '@decant/core';
import { WRITE_MODES } from '@decant/core';
import { z } from 'zod';
import type { JobError } from '../queue/job.ts';

/** Raise it with any change to a task, a report, a survey's state or a note. */
export const VERSION = 1;

const anObject = <T>(): z.ZodType<T> => z.custom<T>((value) => typeof value === 'object' && value !== null);
const names = z.array(z.string());
const fields = z.array(anObject<Field>());

const reading = z
  .object({
    format: z.string(),
    schema: fields,
    types: anObject<Record<string, string>>(),
    encoding: z.string(),
    delimiter: z.string(),
    quote: z.string(),
    escape: z.string(),
    comment: z.string(),
    header: z.union([z.literal(false), z.number(), z.tuple([z.number(), z.number()])]),
    range: z.string(),
    nulls: names,
    keepBlankRows: z.boolean(),
    padShortRows: z.boolean(),
    expand: z.boolean(),
    select: names,
    dataset: z.string(),
  })
  .partial();

const database = z.object({
  /** `env:NAME`, or a URL with no secret. */
  location: z.string(),
  /** A digest of the server, the database and the user that the location must lead to. */
  identity: z.string(),
});

/** With none, all of it is read. */
const partitions = z.array(anObject<JsonObject>());
const file = z.object({ path: z.string(), stamp: z.string() });

const part = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('glob'), folder: z.string(), files: z.array(file) }),
  z.object({ kind: z.literal('file'), folder: z.string(), files: z.tuple([file]), partitions }),
  z.object({ kind: z.literal('table'), database, snapshot: z.string(), partitions }),
]);

const typing = z.object({ verdicts: z.array(anObject<Typing['grounds'][0][number]>()), surveyed: names });

const load = z.object({
  database,
  settings: z.object({
    dataset: z.string(),
    mode: z.enum(WRITE_MODES).optional(),
    key: names.optional(),
    evolve: z.boolean().optional(),
    deleteMissing: z.boolean().optional(),
  }),
  /** The source's, renamed. */
  fields,
  keepsBadRows: z.boolean(),
  ticket: anObject<JsonObject>(),
  index: z.int(),
});

const common = { version: z.literal(VERSION), label: z.string(), reading, part };

export const taskSchema = z.discriminatedUnion('work', [
  z.object({ ...common, work: z.literal('survey') }),
  z.object({ ...common, work: z.literal('audit'), typing }),
  z.object({ ...common, work: z.literal('copy'), typing, load }),
]);

export type Task = z.infer<typeof taskSchema>;
export type Part = z.infer<typeof part>;
export type PartLoad = z.infer<typeof load>;
export type NamedDatabase = z.infer<typeof database>;
export type SentReading = z.infer<typeof reading>;
export type SentTyping = z.infer<typeof typing>;

/** Leaves out the options that are not a worker's business. */
export function readingToSend(options: object): SentReading {
  return reading.parse(options);
}

/** What a worker answers. The state of a survey or an audit travels beside it, as a file. */
export interface Report {
  readonly rowCount: number;
  readonly notices: readonly Notice[];
  readonly firstBadRow?: JobError;
}
