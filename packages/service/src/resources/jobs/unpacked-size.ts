import { type ByteSource, DataError, throwIfAborted } from '@decant/core';
import { firstBytes, gunzipped, isGzip, openZip } from '@decant/io';
import { sizeText } from '../size-text.ts';

/** The deepest that is ever read: a gzipped workbook in a gzipped Data Package. */
const MOST_LAYERS = 4;

async function isZip(source: ByteSource): Promise<boolean> {
  return (await firstBytes(source, 4)).toString('latin1') === 'PK\x03\x04';
}

/** Refuses gzip and zip files that unpack past the limit, counting those inside them. */
export async function checkUnpackedSize(file: ByteSource, limit: number, signal: AbortSignal): Promise<void> {
  let total = 0;
  const add = (bytes: number): void => {
    throwIfAborted(signal);
    total += bytes;
    if (total > limit)
      throw new DataError('LIMIT_EXCEEDED', `It unpacks to more than the limit of ${sizeText(limit)}.`);
  };
  const contentsOf = async (source: ByteSource): Promise<ByteSource[]> => {
    if (await isGzip(source)) {
      const content = gunzipped(source);
      for await (const chunk of content.chunks()) add(chunk.length);
      return [content];
    }
    // A zip is read from its end, so a file that is named as one needn't start like one.
    if (source.size === undefined && !(await isZip(source))) return [];
    // If it is damaged, whatever reads it says so.
    const zip = await openZip(source).catch(() => undefined);
    const files = zip?.names.flatMap((name) => zip.file(name) ?? []) ?? [];
    for (const { unpackedSize } of files) add(unpackedSize);
    return files;
  };
  const walk = async (source: ByteSource, layer: number): Promise<void> => {
    for (const content of await contentsOf(source)) if (layer < MOST_LAYERS) await walk(content, layer + 1);
  };
  await walk(file, 1);
}
