import { alreadyExists, listNames, quote, RunError, type WriteRequest } from '@decant/core';
import { MongoServerError } from 'mongodb';
import type { Server } from '../server/server.ts';
import { type Existing, existingCollection } from './existing.ts';
import { freshLayout } from './fresh-layout.ts';
import { checkNames, type Layout } from './layout.ts';
import { mergeLayout } from './merge-layout.ts';

/** A collection to write, and how its rows are laid out. */
export interface Target {
  readonly name: string;
  readonly request: WriteRequest;
  readonly layout: Layout;
  readonly existing: Existing | undefined;
}

/** One whose documents stay, and are added to. */
export interface MergeTarget extends Target {
  readonly existing: Existing;
}

export function isMerge(target: Target): target is MergeTarget {
  return target.existing !== undefined && target.request.mode !== 'replace';
}

function noteMissingIndex({ name, request, layout: { key }, existing }: MergeTarget): void {
  const isIndexed = existing.indexes.some((index) => key.includes(Object.keys(index.key)[0]));
  if (key.length === 0 || isIndexed || !existing.isSampled) return;
  const message = `${quote(name)} has no index on ${listNames(key)}, so finding rows by that key is slow.`;
  request.notify({ code: 'KEY_NOT_INDEXED', message });
}

async function hasSearchIndexes({ db }: Server, name: string): Promise<boolean> {
  try {
    return (await db.collection(name).listSearchIndexes().toArray()).length > 0;
  } catch (error) {
    // That is how a server with no search answers.
    if (error instanceof MongoServerError) return false;
    throw error;
  }
}

/** Refuses a collection with something that a rename would lose. */
async function checkReplaceable(server: Server, name: string): Promise<void> {
  const isSharded = server.isRouter && (await server.db.command({ collStats: name })).sharded;
  if (!isSharded && !(await hasSearchIndexes(server, name))) return;
  throw new RunError('UNSUPPORTED', `Replacing it would lose its ${isSharded ? 'shard key' : 'search indexes'}.`, {
    hint: 'Use --mode upsert with --delete-missing.',
  });
}

/** Looks at the collection and decides the layout. It writes nothing. */
export async function targetFor(server: Server, request: WriteRequest): Promise<Target> {
  const name = request.dataset as string;
  checkNames(request);
  const existing = await existingCollection(server, name, request);
  if (existing && request.mode === 'create') throw alreadyExists();
  if (existing && request.mode !== 'replace') {
    const target = { name, request, existing, layout: mergeLayout(request, existing) };
    noteMissingIndex(target);
    return target;
  }
  if (existing) await checkReplaceable(server, name);
  return { name, request, existing, layout: freshLayout(request, existing) };
}
