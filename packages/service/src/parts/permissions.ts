// What a worker agrees to touch, given that anyone who can write to Redis can send it a task.
import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { type Location, parseLocation, RunError } from '@decant/core';
import { realPathOf } from '@decant/io';
import type { JobContext } from '../queue/job.ts';

export type Permissions = Pick<JobContext, 'folder' | 'allow'>;

export function isPostgres({ scheme }: Pick<Location, 'scheme'>): boolean {
  return scheme === 'postgres' || scheme === 'postgresql';
}

/** Names that begin with a dot hold keys and state, and `..` is one of them. */
function isPlainlyInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && !way.split(sep).some((name) => name.startsWith('.'));
}

/** A missing file outside the folders gets the same refusal as one that is there. */
export async function checkMayRead(path: string, { folder, allow }: Permissions): Promise<void> {
  const real = await realPathOf(path).catch(() => path);
  const folders = await Promise.all([folder, ...allow].map((each) => realpath(each).catch(() => undefined)));
  if (folders.some((each) => each !== undefined && isPlainlyInside(each, real))) return;
  throw new RunError('INVALID_OPTION', 'A worker may not read it: it is outside its folders, or hidden.', {
    dataset: path,
    hint: 'Start each worker with --allow FOLDER.',
  });
}

/** A URL of the sender's choosing could lead to a server that asks for this machine's PGPASSWORD. */
export function checkMayConnect(location: string, { allow }: Permissions): void {
  const name = /^env:([^#]+)$/.exec(location)?.[1];
  const address = name === undefined ? allow.find((each) => each === location) : process.env[name];
  if (address && /^postgres/i.test(address) && isPostgres(parseLocation(address))) return;
  const [reason, hint] =
    name === undefined
      ? ['A worker may not connect to it.', 'Give it as env:NAME, or start each worker with --allow URL.']
      : ['A worker has no PostgreSQL URL in that environment variable.', 'Set it for every worker.'];
  throw new RunError('INVALID_OPTION', reason, { dataset: location, hint });
}
