import { alreadyExists, DecantError, type WriteRequest } from '@decant/core';
import { formatOfName, formatToWrite, isGzipName } from '../choose-format.ts';
import { contentOf, type Place } from '../stores/place.ts';
import type { OpenOutput } from './format-transaction.ts';
import { gzipping } from './gzip-output.ts';

/** Starts a new version of a file. It is built on the old when appending, and when the old holds other datasets too. */
export async function openOutput(
  place: Place,
  { mode, format: named }: Pick<WriteRequest, 'mode' | 'format'>,
): Promise<OpenOutput> {
  const input = await place.input();
  if (input && mode === 'create') throw alreadyExists();
  const content =
    input && input.size !== 0
      ? await contentOf(input, named).catch((error) => {
          // What is to be replaced need not be readable, unless it may hold other datasets.
          if (mode === 'append' || formatOfName(place.name)?.store || !(error instanceof DecantError)) throw error;
        })
      : undefined;
  const kept = content && (mode === 'append' || content.format.store) ? content : undefined;
  const format = kept?.format ?? formatToWrite(place.name, named);
  const file = await place.output(
    input || mode === 'replace' ? 'replace' : 'create',
    kept || mode === 'append' ? input : undefined,
  );
  const output = (kept?.isCompressed ?? isGzipName(place.name)) ? await gzipping(file) : file;
  return { format, output, existing: kept?.source };
}
