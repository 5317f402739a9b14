import { createWriteStream, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { alreadyExists, type Format, formatNamed, type WriteRequest } from '@decant/core';
import { formatToRead, formatToWrite, isGzipName } from '../choose-format.ts';
import { FileInput } from '../input/file-input.ts';
import { gunzipped, isGzip } from '../input/gunzip.ts';
import { unlessMissing } from '../system-error.ts';
import { AtomicFile } from './atomic-file.ts';
import type { OpenOutput } from './format-transaction.ts';
import { gzipping } from './gzip-output.ts';
import { StreamOutput } from './stream-output.ts';
import { realPathOf } from './temporary-path.ts';

/** A pipe or a device, such as /dev/stdout, which must be written in place. */
export function isSpecialFile(stats: Stats | undefined): boolean {
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

export function streamFormat(named: string | undefined): Format {
  return formatNamed(named ?? 'csv');
}

export async function openFileOutput(path: string, { mode, format: named }: WriteRequest): Promise<OpenOutput> {
  const existing = await stat(path).catch(unlessMissing);
  if (isSpecialFile(existing)) {
    return {
      format: streamFormat(named),
      output: new StreamOutput(createWriteStream(path), { end: true, mayBeAbandoned: true }),
    };
  }
  if (existing && mode === 'create') throw alreadyExists();
  const stored = existing && mode === 'append' && existing.size > 0 ? new FileInput(path, existing) : undefined;
  const isCompressed = stored ? await isGzip(stored) : isGzipName(path);
  const content = stored && isCompressed ? gunzipped(stored) : stored;
  const format = content ? await formatToRead(path, content, named) : formatToWrite(path, named);
  const options = {
    existing,
    extendsExisting: mode === 'append' && existing !== undefined,
    replace: mode === 'replace',
  };
  const file = await AtomicFile.open(await realPathOf(path), options);
  return { format, output: isCompressed ? await gzipping(file) : file, existing: content };
}
