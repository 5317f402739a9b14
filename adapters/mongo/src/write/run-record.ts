import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Collection, Document } from 'mongodb';
import { OWN_PREFIX } from '../server/collections.ts';
import type { Server } from '../server/server.ts';
import { CURRENT, DURABLE } from '../server/wire.ts';

export const RUN_VERSION = 1;
export const HEARTBEAT_MS = 5000;
/** A run that has been silent for this long has died. */
export const LEASE_MS = 60_000;
/** A process that can be seen to exist may be suspended or busy. It may also be another with the same id. */
const LOCAL_LEASE_MS = 15 * LEASE_MS;

/** A load that is under way, or that has left something to clear up. */
export interface RunRecord {
  readonly _id: string;
  readonly version: number;
  /** Who may act for it. Whoever clears up after a dead run takes it over first. */
  readonly owner: string;
  readonly machine: string;
  readonly pid: number;
  /** By the server's clock. */
  readonly heartbeat: Date;
  /** The collections that it alone may change. A unique index sees to that. */
  readonly holds?: string[];
  /** Its journal has changes that are not committed. */
  readonly isJournalled?: boolean;
  /** The id of the session in which it has a transaction. */
  readonly session?: Document;
}

/** The owners in this process that have given up on a record, perhaps without being able to tell the server. */
export const resigned = new Set<string>();

export function runsOf({ db }: Server): Collection<RunRecord> {
  return db.collection(`${OWN_PREFIX}runs`, { ...CURRENT, ...DURABLE });
}

/** Where process ids mean the same. Containers may share a host name, but not a namespace of ids. */
export function thisMachine(): string {
  try {
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return `${hostname()} ${boot} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}

function processExists(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

function isDead({ owner, machine, pid }: RunRecord, silence: number): boolean {
  if (machine !== thisMachine()) return silence > LEASE_MS;
  // In a container that has restarted, the new process may have the id of the old one.
  return resigned.has(owner) || !processExists(pid) || silence > (pid === process.pid ? LEASE_MS : LOCAL_LEASE_MS);
}

/** Records of another format version are left to the version that knows them. */
export async function deadRuns(server: Server): Promise<RunRecord[]> {
  const pipeline = [
    { $match: { version: RUN_VERSION } },
    { $set: { silence: { $subtract: ['$$NOW', '$heartbeat'] } } },
  ];
  const records = await runsOf(server).aggregate<RunRecord & { silence: number }>(pipeline).toArray();
  return records.filter((record) => isDead(record, record.silence));
}

/** Whether a collection may hold part of a load that has not committed. */
export async function isHalfWritten(server: Server, collection: string): Promise<boolean> {
  const filter = { holds: collection, isJournalled: true };
  return (await runsOf(server).findOne(filter, { readPreference: 'primaryPreferred' })) !== null;
}
