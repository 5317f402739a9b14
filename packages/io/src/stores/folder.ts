import { mkdir, readdir, rm, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, Transaction, WriteRequest } from '@decant/core';
import { FileInput } from '../input/file-input.ts';
import { readInput } from '../input/read-input.ts';
import { FormatTransaction, type OpenOutput } from '../output/format-transaction.ts';
import { openOutput } from '../output/open-output.ts';
import { realPathOf } from '../real-path.ts';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';
import { filePlace } from './file.ts';
import { datasetFiles, fileNameOf } from './folder-names.ts';

async function filesIn(folder: string): Promise<Map<string, string>> {
  const entries = (await readdir(folder, { withFileTypes: true }).catch(unlessMissing)) ?? [];
  return datasetFiles(entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name));
}

/** A folder, whose files are its datasets. New ones are CSV unless `format` says otherwise. */
export async function folderConnection(folder: string, format: string | undefined): Promise<Connection> {
  const pathOf = async (dataset: string | undefined, named = format): Promise<string> =>
    join(folder, fileNameOf(await filesIn(folder), dataset, named));

  const begin = (): Transaction => {
    let isNewFolder = false;
    const open = async (request: WriteRequest): Promise<OpenOutput> => {
      const path = await pathOf(request.dataset, request.format);
      isNewFolder = (await mkdir(folder, { recursive: true }).catch(rethrowPlainly)) !== undefined;
      return openOutput(await filePlace(path), request);
    };
    return new (class extends FormatTransaction {
      override async abort(): Promise<void> {
        await super.abort();
        if (isNewFolder) await rmdir(folder);
      }
    })(open);
  };

  return {
    identity: await realPathOf(folder),
    holdsMany: true,
    datasetNames: async () => [...(await filesIn(folder)).keys()],
    has: async (dataset) => (await stat(await pathOf(dataset)).catch(unlessMissing)) !== undefined,
    async read(request) {
      const path = await pathOf(request.dataset);
      return readInput(new FileInput(path, await stat(path).catch(rethrowPlainly)), { ...request, dataset: undefined });
    },
    begin,
    destroy: async (dataset) => rm(await pathOf(dataset)).catch(rethrowPlainly),
  };
}
