import { createReadStream, createWriteStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import type { Connection } from '@decant/core';
import { stemOf, streamFormat } from '../choose-format.ts';
import { isSameFile } from '../file-stamp.ts';
import { FileInput } from '../input/file-input.ts';
import { readInput } from '../input/read-input.ts';
import { StreamInput } from '../input/stream-input.ts';
import { AtomicFile } from '../output/atomic-file.ts';
import { FormatTransaction } from '../output/format-transaction.ts';
import { StreamOutput } from '../output/stream-output.ts';
import { realPathOf } from '../real-path.ts';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';
import { connectToPlace } from './connect-to-place.ts';
import type { Place } from './place.ts';

export async function filePlace(path: string): Promise<Place> {
  let known: FileInput | undefined;
  const input = async (): Promise<FileInput | undefined> => {
    const stats = await stat(path).catch(unlessMissing);
    if (!isSameFile(known?.stats, stats)) known = stats && new FileInput(path, stats);
    return known;
  };
  return {
    identity: await realPathOf(path),
    name: path,
    input,
    async output(mode, basis) {
      const existing = (basis instanceof FileInput ? basis : await input())?.stats;
      return AtomicFile.open(await realPathOf(path), {
        existing,
        extendsExisting: basis !== undefined,
        replace: mode === 'replace',
      });
    },
    remove: () => rm(path).catch(rethrowPlainly),
  };
}

/** A pipe or a device, such as /dev/stdout, which is read once and written in place. */
function specialFile(path: string): Connection {
  const input = new StreamInput(path, () => createReadStream(path));
  return {
    identity: path,
    holdsMany: false,
    datasetNames: async () => [stemOf(path)],
    has: async () => false,
    read: (request) => readInput(input, request),
    begin: () =>
      new FormatTransaction(async ({ format }) => ({
        format: streamFormat(format),
        output: new StreamOutput(createWriteStream(path), { end: true, mayBeAbandoned: true }),
      })),
    destroy: async () => {},
  };
}

export async function fileConnection(path: string, format: string | undefined): Promise<Connection> {
  const stats = await stat(path).catch(unlessMissing);
  return stats && !stats.isFile() ? specialFile(path) : connectToPlace(await filePlace(path), format);
}
