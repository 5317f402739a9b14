import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { inDataset, isPlainObject, type Partition, type RawBatch, type ReadRequest, type Table } from '@decant/core';
import { rethrowPlainly } from '../system-error.ts';
import { FileInput } from './file-input.ts';
import { readInput } from './read-input.ts';

/**
 * Reads several files as one table. Each has its own dialect and layout, and the core unites their fields by name.
 * Relative paths start from `folder`, if there is one.
 */
export async function readFiles(
  paths: readonly string[],
  request: ReadRequest,
  read = readInput,
  folder?: string,
): Promise<Table> {
  const inputs: FileInput[] = [];
  for (const path of folder === undefined ? paths : paths.map((relative) => resolve(folder, relative))) {
    inputs.push(new FileInput(path, await stat(path).catch(rethrowPlainly)));
  }
  let current = 0;

  // A file is opened afresh at each reading, so that memory doesn't grow with the number of files.
  const open = (index: number): Promise<Table> =>
    read(inputs[index], {
      ...request,
      notify: (notice) => request.notify({ ...notice, message: `${paths[index]}: ${notice.message}` }),
    });

  async function* batches(partition?: Partition): AsyncGenerator<RawBatch> {
    const only = isPlainObject(partition) ? partition.file : undefined;
    for (const [index, path] of paths.entries()) {
      if (only !== undefined && only !== path) continue;
      current = index;
      try {
        const table = await open(index);
        try {
          for await (const batch of table.batches()) yield { ...batch, origin: { ...batch.origin, dataset: path } };
        } finally {
          await table.close?.();
        }
      } catch (error) {
        throw inDataset(error, path);
      }
    }
  }

  const first = await open(0).catch((error) => {
    throw inDataset(error, paths[0]);
  });
  await first.close?.();
  return {
    facts: first.facts,
    batches,
    partitions: async () => paths.map((file) => ({ file })),
    fractionRead: () => current / paths.length,
  };
}
