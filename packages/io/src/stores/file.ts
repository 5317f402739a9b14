import { createReadStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { type Connection, quote, RunError } from '@decant/core';
import { stemOf } from '../choose-format.ts';
import { FileInput } from '../input/file-input.ts';
import { readInput } from '../input/read-input.ts';
import { StreamInput } from '../input/stream-input.ts';
import { FormatTransaction } from '../output/format-transaction.ts';
import { isSpecialFile, openFileOutput } from '../output/open-file.ts';
import { realPathOf } from '../output/temporary-path.ts';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';

/** One file, which is one table. */
export async function fileConnection(path: string): Promise<Connection> {
  let piped: StreamInput | undefined;
  return {
    identity: await realPathOf(path),
    holdsMany: false,
    datasetNames: async () => [stemOf(path)],
    async has(dataset) {
      if (dataset !== undefined) {
        throw new RunError(
          'INVALID_OPTION',
          `The file is written as one table, which can't have the name ${quote(dataset)}.`,
          {
            hint: 'Leave out the # and what follows it.',
          },
        );
      }
      return (await stat(path).catch(unlessMissing))?.isFile() ?? false;
    },
    async read(request) {
      const stats = await stat(path).catch(rethrowPlainly);
      if (isSpecialFile(stats)) piped ??= new StreamInput(path, () => createReadStream(path));
      return readInput(piped ?? new FileInput(path, stats), request);
    },
    begin: () => new FormatTransaction((request) => openFileOutput(path, request)),
    destroy: () => rm(path).catch(rethrowPlainly),
  };
}
