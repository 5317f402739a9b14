import { mkdir, readdir, rm, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Connection, formatNamed, quote, RunError, type Transaction, type WriteRequest } from '@decant/core';
import { formatOfName, stemOf } from '../choose-format.ts';
import { FileInput } from '../input/file-input.ts';
import { readInput } from '../input/read-input.ts';
import { FormatTransaction, type OpenOutput } from '../output/format-transaction.ts';
import { openOutput } from '../output/open-output.ts';
import { realPathOf } from '../output/temporary-path.ts';
import { rethrowPlainly, unlessMissing } from '../system-error.ts';
import { filePlace } from './file.ts';

/** File names by dataset name: the name without its extension, unless two files share that. */
async function filesIn(folder: string): Promise<Map<string, string>> {
  const entries = (await readdir(folder, { withFileTypes: true }).catch(unlessMissing)) ?? [];
  const isTable = (name: string): boolean => !name.startsWith('.') && formatOfName(name) !== undefined;
  const names = entries.flatMap((entry) => (!entry.isDirectory() && isTable(entry.name) ? [entry.name] : [])).sort();
  const uses = new Map<string, number>();
  for (const name of names) uses.set(stemOf(name), (uses.get(stemOf(name)) ?? 0) + 1);
  return new Map(names.map((name) => [uses.get(stemOf(name)) === 1 ? stemOf(name) : name, name]));
}

/** A folder, whose files are its datasets. New ones are CSV unless `format` says otherwise. */
export async function folderConnection(folder: string, format: string | undefined): Promise<Connection> {
  const pathOf = async (dataset = '', named = format): Promise<string> => {
    if (dataset === '' || /^\.|[/\\\0]/.test(dataset)) {
      throw new RunError('INVALID_OPTION', `${quote(dataset)} can't be the name of a file in a folder.`, {
        hint: 'Name the target file itself.',
      });
    }
    const known = (await filesIn(folder)).get(dataset);
    if (known !== undefined && (named === undefined || formatOfName(known) === formatNamed(named)))
      return join(folder, known);
    return join(
      folder,
      formatOfName(dataset) ? dataset : dataset + (formatNamed(named ?? 'csv').extensions[0] ?? '.csv'),
    );
  };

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
