import { setTimeout as sleep } from 'node:timers/promises';
import { listNames, messageOf, type Notify, RunError } from '@decant/core';
import { dropCollection } from '../server/catalog.ts';
import { collectionNames } from '../server/collections.ts';
import { CODE, explained, hasCode, isConnectionLoss } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { Run, runIdOf } from './run.ts';
import { deadRuns, LEASE_MS, type RunRecord, runsOf } from './run-record.ts';

const POLL_MS = 200;
/** Long enough for the lease of a run that died on another machine to end. */
const MOST_WAIT_MS = 2 * LEASE_MS;

async function clearAway(server: Server, record: RunRecord, notify: Notify): Promise<void> {
  const run = await Run.takeOver(server, record);
  if (!run) return;
  // Its transaction would hold its locks until the server's own limit. Only the same user may end it.
  if (record.session)
    await server.client
      .db('admin')
      .command({ killSessions: [record.session] })
      .catch(() => {});
  await run.end();
  if (!record.isJournalled) return;
  const message = `An earlier load into ${listNames(record.holds ?? [])} did not finish, and has been undone.`;
  notify({ code: 'LOAD_UNDONE', message });
}

/** Clears what dead runs left. A repair that fails stops only those that want to write the same collections. */
export async function sweep(server: Server, wanted: readonly string[], notify: Notify): Promise<void> {
  for (const record of await deadRuns(server)) {
    try {
      await clearAway(server, record, notify);
    } catch (error) {
      if (isConnectionLoss(error)) throw error;
      const reason = `An earlier load did not finish, and can't be cleared away. ${messageOf(explained(error))}`;
      if (record.holds?.some((name) => wanted.includes(name)))
        throw new RunError('STORE_FAILED', reason, { cause: error });
      notify({ code: 'LOAD_NOT_CLEARED', message: reason });
    }
  }
  // A write that outlived its run makes its collection anew. Names come first, since a run's record precedes them.
  const temporary = (await collectionNames(server)).filter((name) => runIdOf(name));
  const known = temporary.length > 0 ? await runsOf(server).distinct('_id') : [];
  for (const name of temporary) if (!known.includes(runIdOf(name) as string)) await dropCollection(server, name);
}

/** Waits until no other run holds any of these collections, and takes them all at once. */
export async function hold(
  server: Server,
  run: Run,
  names: string[],
  notify: Notify,
  signal: AbortSignal,
): Promise<void> {
  await runsOf(server).createIndex({ holds: 1 }, { unique: true, sparse: true });
  for (const deadline = Date.now() + MOST_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS, undefined, { signal })) {
    try {
      return await run.renew({ $set: { holds: names } });
    } catch (error) {
      if (!hasCode(error, CODE.duplicateKey)) throw error;
    }
    await sweep(server, names, notify);
  }
  throw new RunError('CHANGED_MEANWHILE', 'Another load is still writing to it.', {
    hint: 'Try again when that has ended.',
  });
}
