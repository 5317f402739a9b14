import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@decant/core';
import type { UpdateFilter } from 'mongodb';
import { dropCollection } from '../server/catalog.ts';
import { collectionNames, OWN_PREFIX } from '../server/collections.ts';
import type { Server } from '../server/server.ts';
import { CURRENT } from '../server/wire.ts';
import { Journal } from './journal.ts';
import { HEARTBEAT_MS, RUN_VERSION, type RunRecord, resigned, runsOf, thisMachine } from './run-record.ts';

const TEMPORARY = /^_decant\.([\da-f]{16})\./;
const POLL_MS = 50;

function newId(): string {
  return randomBytes(8).toString('hex');
}

/** The id of the run that a temporary collection belongs to. */
export function runIdOf(collection: string): string | undefined {
  return TEMPORARY.exec(collection)?.[1];
}

/** The right to act for one load, kept alive by a heartbeat. Its temporary collections carry its id. */
export class Run {
  readonly id: string;
  readonly journal: Journal;
  readonly #server: Server;
  readonly #owner = newId();
  #heartbeat: NodeJS.Timeout | undefined;
  #temporaryCount = 0;

  private constructor(server: Server, id: string) {
    this.#server = server;
    this.id = id;
    this.journal = new Journal(server, `${OWN_PREFIX}${id}.journal`, id);
  }

  static async start(server: Server): Promise<Run> {
    const run = new Run(server, newId());
    await run.#claim({}, true);
    return run;
  }

  /** Gives nothing if the run has shown a sign of life, or another has taken it over. */
  static async takeOver(server: Server, { _id, owner, heartbeat }: RunRecord): Promise<Run | undefined> {
    const run = new Run(server, _id);
    return (await run.#claim({ owner, heartbeat }, false)) ? run : undefined;
  }

  temporaryName(): string {
    return `${OWN_PREFIX}${this.id}.${++this.#temporaryCount}`;
  }

  /** Shows that it is alive, and may change its record. Fails if it has been taken for dead. */
  async renew(update: UpdateFilter<RunRecord> = {}): Promise<void> {
    const { matchedCount } = await runsOf(this.#server).updateOne(this.#own, {
      ...update,
      $currentDate: { heartbeat: true },
    });
    if (matchedCount > 0) return;
    throw new RunError('CHANGED_MEANWHILE', 'This load was silent for so long that another took it for dead.', {
      hint: 'Run it again.',
    });
  }

  /** Undoes what is not committed, and removes every trace. If this fails, the record stays for the next run. */
  async end(): Promise<void> {
    const server = this.#server;
    try {
      const record = await runsOf(server).findOne(this.#own);
      if (!record) return;
      if (record.isJournalled) {
        await this.#awaitQuiet();
        await this.journal.undo(() => this.renew());
      }
      for (const name of await collectionNames(server))
        if (runIdOf(name) === this.id) await dropCollection(server, name);
      await runsOf(server).deleteOne(this.#own);
    } catch (error) {
      resigned.add(this.#owner);
      throw error;
    } finally {
      clearInterval(this.#heartbeat);
    }
  }

  get #own(): Pick<RunRecord, '_id' | 'owner'> {
    return { _id: this.id, owner: this.#owner };
  }

  async #claim(condition: Partial<Pick<RunRecord, 'owner' | 'heartbeat'>>, upsert: boolean): Promise<boolean> {
    const owner = { version: RUN_VERSION, owner: this.#owner, machine: thisMachine(), pid: process.pid };
    const update = { $set: owner, $currentDate: { heartbeat: true as const } };
    const { matchedCount } = await runsOf(this.#server).updateOne({ _id: this.id, ...condition }, update, { upsert });
    if (!upsert && matchedCount === 0) return false;
    // A beat that fails is no fault in itself: every step that matters renews first.
    this.#heartbeat = setInterval(() => this.renew().catch(() => {}), HEARTBEAT_MS).unref();
    return true;
  }

  /** The server finishes a write whose client has gone, and an undo must not overtake it. */
  async #awaitQuiet(): Promise<void> {
    const pipeline = [{ $currentOp: { localOps: true } }, { $match: { 'command.comment': this.id } }];
    const admin = this.#server.client.db('admin');
    while ((await admin.aggregate(pipeline, CURRENT).toArray()).length > 0) await sleep(POLL_MS);
  }
}
