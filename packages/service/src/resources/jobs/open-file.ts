import { stat } from 'node:fs/promises';
import { Endpoint, RunError } from '@decant/core';
import { connectToPlace, FileInput, type Input, refuseWebPage, rethrowPlainly } from '@decant/io';
import { z } from 'zod';
import { correctionsShape } from '../corrections.ts';

/** How to read the file that comes with a job. */
export const readingShape = z.object({
  name: z.string(),
  mediaType: z.string().optional(),
  charset: z.string().optional(),
  corrections: correctionsShape,
  maxUnpackedBytes: z.number(),
});

export type Reading = z.infer<typeof readingShape>;

function readOnly(): never {
  throw new RunError('UNSUPPORTED', "An archived file can't be changed.");
}

export async function inputOf(path: string | undefined, { name, mediaType, charset }: Reading): Promise<Input> {
  if (path === undefined) throw new RunError('INVALID_STATE', 'The job came without its file.');
  const file = new FileInput(path, await stat(path).catch(rethrowPlainly));
  return { name, mediaType, charset, size: file.size, chunks: (start, end) => file.chunks(start, end) };
}

/**
 * The file as bytes under a label, never as a location. So no driver sees it: it has no folder for a Data Package's
 * paths to lead into, and is never opened as a database, whose views are code.
 */
export async function endpointOf(input: Input, format: string | undefined): Promise<Endpoint> {
  await refuseWebPage(input, format);
  const { name } = input;
  const place = { identity: name, name, input: async () => input, output: readOnly, remove: readOnly };
  const connection = await connectToPlace(place, format);
  return new Endpoint(async () => ({ connection, label: name }));
}
