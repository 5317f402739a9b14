// A worker's way to its part of a source.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Endpoint, type Link, type RawBatch, type ReadRequest, RunError, type Table } from '@decant/core';
import { FileInput, readFiles, readInput } from '@decant/io';
import { checkMayConnect, checkMayRead, type Permissions } from './permissions.ts';
import { checkSameDatabase, checkSameFile, stampOf } from './sameness.ts';
import type { NamedDatabase, Part } from './task.ts';

type FilePart = Exclude<Part, { kind: 'table' }>;

export async function withDatabase<T>(
  database: NamedDatabase,
  permissions: Permissions,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  checkMayConnect(database.location, permissions);
  return Endpoint.at(database.location).use((link) => {
    checkSameDatabase(link.connection, database);
    return work(link);
  });
}

async function openFiles(part: FilePart, request: ReadRequest, permissions: Permissions): Promise<Table> {
  const paths = part.files.map(({ path }) => resolve(part.folder, path));
  for (const path of paths) {
    await checkMayRead(path, permissions);
    if ((await stampOf(path)) !== 'none') continue;
    throw new RunError('NOT_FOUND', 'A worker has no such file.', {
      dataset: path,
      hint: 'Every worker must see it at this path, as on a shared file system.',
    });
  }
  const checkSame = async (): Promise<void> => {
    for (const [index, path] of paths.entries()) await checkSameFile(path, part.files[index].stamp);
  };
  await checkSame();
  const table = await (part.kind === 'glob'
    ? readFiles(
        part.files.map(({ path }) => path),
        request,
        readInput,
        part.folder,
      )
    : readInput(new FileInput(paths[0], await stat(paths[0])), request));
  return {
    ...table,
    async *batches(partition) {
      yield* table.batches(partition);
      await checkSame();
    },
  };
}

/** Runs `work` on a table of just the part's rows. It need not close the table. */
export function withPart<T>(
  part: Part,
  request: ReadRequest,
  permissions: Permissions,
  work: (table: Table) => Promise<T>,
): Promise<T> {
  const partitions = part.kind === 'glob' || part.partitions.length === 0 ? [undefined] : part.partitions;
  async function use(whole: Table): Promise<T> {
    async function* batches(): AsyncGenerator<RawBatch> {
      for (const partition of partitions) yield* whole.batches(partition);
    }
    return work({ fields: whole.fields, facts: whole.facts, batches }).finally(() => whole.close?.());
  }
  if (part.kind !== 'table') return openFiles(part, request, permissions).then(use);
  return withDatabase(part.database, permissions, async ({ connection }) =>
    use(await connection.read({ ...request, snapshot: part.snapshot })),
  );
}
