import { listNames, messageOf, type Notify, RunError, throwIfAborted } from '@decant/core';
import { type ClientSession, MongoError } from 'mongodb';
import { CATALOG } from '../server/catalog.ts';
import { collectionInfo } from '../server/collections.ts';
import { CODE, hasCode, isConnectionLoss, lostConnection, unknownOutcome } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { DURABLE } from '../server/wire.ts';
import { sizeOf } from './changes.ts';
import type { Merge } from './merge.ts';
import type { Run } from './run.ts';

/** A transaction lives in the server's cache, and by default ends after 60 seconds. */
export const TRANSACTION_MEBIBYTES = 64;
const TRANSACTION_BYTES = TRANSACTION_MEBIBYTES << 20;
const TRANSACTION_MS = 40_000;
const ATTEMPTS = 3;
/** The driver tries each twice itself. */
const COMMIT_ATTEMPTS = 2;

class TooLargeForTransaction extends Error {}

function isTooLarge(error: unknown): boolean {
  return (
    error instanceof TooLargeForTransaction ||
    hasCode(error, CODE.transactionTooLargeForCache, CODE.transactionExceededLifetime)
  );
}

/** The transaction came to nothing, for a reason that may pass, such as a conflict with another writer. */
function isTransient(error: unknown): boolean {
  return error instanceof MongoError && error.hasErrorLabel('TransientTransactionError');
}

/**
 * A commit may be sent again. The driver's labels can't be relied on to tell a doubt from a failure: it leaves them off
 * if its monitor saw the line break first, and it trips over a socket's own error.
 */
async function commitOf(session: ClientSession): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await session.commitTransaction();
    } catch (error) {
      const isRefused = !isConnectionLoss(error) && (isTransient(error) || isTooLarge(error));
      if (isRefused) throw error;
      if (attempt === COMMIT_ATTEMPTS) throw unknownOutcome(error instanceof MongoError ? error : 'the socket failed');
    }
  }
}

/** Applies merges so that they commit together: in a transaction where there is one that fits, or else by journal. */
export class MergeGroup {
  readonly #server: Server;
  readonly #run: Run;
  readonly #merges: readonly Merge[];
  readonly #notify: Notify;
  readonly #signal: AbortSignal;
  #session: ClientSession | undefined;
  #attempts = 0;

  constructor(server: Server, run: Run, merges: readonly Merge[], notify: Notify, signal: AbortSignal) {
    this.#server = server;
    this.#run = run;
    this.#merges = merges;
    this.#notify = notify;
    this.#signal = signal;
  }

  async apply(): Promise<void> {
    await this.#ensureCatalog();
    const { hasTransactions } = this.#server;
    const fits = this.#merges.reduce((sum, { byteCount }) => sum + byteCount, 0) <= TRANSACTION_BYTES;
    while (hasTransactions && fits) {
      try {
        return await this.#applyInTransaction();
      } catch (error) {
        await this.endTransaction();
        if (isTooLarge(error)) break;
        this.#allowRetry(error);
      }
    }
    if (hasTransactions) {
      const names = listNames(this.#merges.map(({ target }) => target.name));
      const message = `The changes to ${names} are too many for one transaction, so they are journalled, and readers see them as they are made.`;
      this.#notify({ code: 'JOURNALLED', message });
    }
    await this.#applyWithJournal();
  }

  async commit(): Promise<void> {
    while (this.#session) {
      await this.#run.renew();
      try {
        return await commitOf(this.#session);
      } catch (error) {
        // It may have expired while other targets were prepared.
        await this.endTransaction();
        this.#allowRetry(error);
        await this.apply();
      }
    }
    // One write to one document turns the journal from something to undo into something to drop.
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#run.renew({ $unset: { isJournalled: true } });
      } catch (error) {
        if (!isConnectionLoss(error)) throw error;
        if (attempt === ATTEMPTS) throw unknownOutcome(error);
      }
    }
  }

  /** Aborts a transaction that has not committed. A journal is undone when the run ends. */
  async endTransaction(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.endSession();
  }

  #allowRetry(error: unknown): void {
    if (!isTransient(error)) throw error;
    if (++this.#attempts < ATTEMPTS) return;
    if (isConnectionLoss(error)) throw error;
    throw new RunError('CHANGED_MEANWHILE', `The transaction failed ${ATTEMPTS} times: ${messageOf(error)}`, {
      cause: error,
    });
  }

  /** A transaction that reads from a snapshot can't create it, and the journal needs its UUID. */
  async #ensureCatalog(): Promise<void> {
    if (await collectionInfo(this.#server, CATALOG)) return;
    await this.#server.db.createCollection(CATALOG, DURABLE).catch((error) => {
      if (!hasCode(error, CODE.namespaceExists)) throw error;
    });
  }

  async #applyInTransaction(): Promise<void> {
    const session = this.#server.client.startSession();
    this.#session = session;
    session.startTransaction({ ...DURABLE, readPreference: 'primary', readConcern: { level: 'snapshot' } });
    await this.#run.renew({ $set: { session: session.id } });
    const deadline = Date.now() + TRANSACTION_MS;
    let bytes = 0;
    for (const merge of this.#merges) {
      await merge.apply({
        session,
        announce: async (_, step) => {
          throwIfAborted(this.#signal);
          for (const change of step) bytes += sizeOf(change);
          // A change counts both its sides.
          if (bytes > 2 * TRANSACTION_BYTES || Date.now() > deadline) throw new TooLargeForTransaction();
        },
      });
    }
  }

  async #applyWithJournal(): Promise<void> {
    const run = this.#run;
    await run.renew({ $set: { isJournalled: true } });
    try {
      for (const merge of this.#merges) {
        await merge.apply({
          announce: async (collection, step) => {
            throwIfAborted(this.#signal);
            await run.journal.record(collection, step);
            await run.renew();
          },
        });
      }
    } catch (error) {
      if (!isConnectionLoss(error)) throw error;
      throw lostConnection(
        error,
        'What was written is undone now if the server answers, and otherwise by the next load.',
      );
    }
  }
}
