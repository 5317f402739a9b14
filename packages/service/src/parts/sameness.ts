// How a worker knows that it sees what the command saw.
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { type Connection, RunError } from '@decant/core';
import { unlessMissing } from '@decant/io';
import type { NamedDatabase } from './task.ts';

/** No copy or edit can keep a file's change time. The inode is left out, since a network mount may renumber it. */
export async function stampOf(path: string): Promise<string> {
  const stats = await stat(path, { bigint: true }).catch(unlessMissing);
  return stats?.isFile() ? [stats.size, stats.mtimeNs, stats.ctimeNs].join() : 'none';
}

export async function checkSameFile(path: string, stamp: string): Promise<void> {
  if ((await stampOf(path)) === stamp) return;
  throw new RunError('CHANGED_MEANWHILE', 'The file has changed, or a worker has another file at that path.', {
    dataset: path,
    hint: 'Every worker must see this very file, as on a shared file system. A copy of it will not do.',
  });
}

export function identityOf(connection: Connection): string {
  return createHash('sha256').update(connection.identity).digest('hex');
}

export function checkSameDatabase(connection: Connection, { location, identity }: NamedDatabase): void {
  if (identityOf(connection) === identity) return;
  throw new RunError('CHANGED_MEANWHILE', 'For a worker it leads somewhere else, or the server has restarted.', {
    dataset: location,
    hint: 'Every worker must reach the same server and database, as the same user.',
  });
}
