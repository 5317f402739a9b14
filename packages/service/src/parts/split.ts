import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Connection, type Location, type Partition, RunError, range, type Table } from '@decant/core';
import { isGlob, unlessMissing } from '@decant/io';
import { isPostgres } from './permissions.ts';
import { identityOf, stampOf } from './sameness.ts';
import type { Part } from './task.ts';

/** Each part of a copy is a table, and one transaction has to lock them all. */
const MOST_PARTS = 256;

function inGroups<T>(items: readonly T[]): T[][] {
  const size = Math.ceil(items.length / MOST_PARTS);
  return range(0, Math.ceil(items.length / size)).map((group) => items.slice(group * size, (group + 1) * size));
}

export function cannotShare({ label }: Location): RunError {
  return new RunError('UNSUPPORTED', "Workers can't share it.", {
    dataset: label,
    hint: 'With --redis, a source is a glob, a file of one table, or a PostgreSQL table or view.',
  });
}

/** Other stores can't show several readers one state, or would need a secret to be sent. */
export async function kindOf(location: Location): Promise<Part['kind']> {
  const { scheme, address } = location;
  if (isPostgres(location)) return 'table';
  if (scheme !== undefined || address === '-') throw cannotShare(location);
  const stats = await stat(address).catch(unlessMissing);
  if (stats && !stats.isFile()) throw cannotShare(location);
  return !stats && isGlob(address) ? 'glob' : 'file';
}

/** The parts of an open table, in the order of its rows. They don't depend on the number of workers. */
export async function split(
  kind: Part['kind'],
  location: Location,
  connection: Connection,
  table: Table,
): Promise<Part[]> {
  const folder = process.cwd();
  const stamped = async (path: string): Promise<{ path: string; stamp: string }> => ({
    path,
    stamp: await stampOf(resolve(path)),
  });
  if (kind === 'file') {
    const file = await stamped(location.address);
    // Text has no known boundaries between its rows until it has been read.
    const known = (table.fields && (await table.partitions?.())) ?? [];
    const groups = known.length > 1 ? inGroups(known) : [[]];
    return groups.map((partitions) => ({ kind, folder, files: [file], partitions }));
  }
  if (kind === 'glob') {
    const files = await Promise.all(((await table.partitions?.()) ?? []).map(({ file }) => stamped(String(file))));
    if (files.length === 0) throw cannotShare(location);
    return inGroups(files).map((some) => ({ kind, folder, files: some }));
  }
  if (!table.share) throw cannotShare(location);
  const { snapshot, partitions } = await table.share();
  const database = { location: location.label, identity: identityOf(connection) };
  return inGroups(partitions).map((some) => ({ kind, database, snapshot, partitions: some }));
}

/** The same rows, as the table that was split knows them. */
export function partitionsOf(part: Part): (Partition | undefined)[] {
  if (part.kind === 'glob') return part.files.map(({ path }) => ({ file: path }));
  return part.partitions.length > 0 ? part.partitions : [undefined];
}
