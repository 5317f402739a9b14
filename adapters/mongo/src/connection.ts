import {
  type Connection,
  type Location,
  quote,
  type ReadRequest,
  RunError,
  type Since,
  type Table,
  type Transaction,
  type WriteRequest,
} from '@decant/core';
import type { ClientSession } from 'mongodb';
import { maximumOf } from './read/maximum.ts';
import { readTable } from './read/table.ts';
import { dropCollection } from './server/catalog.ts';
import { collectionNames, isReserved } from './server/collections.ts';
import { CODE, explaining, hasCode } from './server/errors.ts';
import { connect, type Server } from './server/server.ts';
import { planFor } from './write/plan.ts';
import { isHalfWritten } from './write/run-record.ts';
import { MongoTransaction } from './write/transaction.ts';

/** A MongoDB database, whose collections and views are its datasets. */
export class MongoConnection implements Connection {
  readonly identity: string;
  readonly holdsMany = true;
  readonly needsNoFields = true;
  readonly sharesCommit = true;
  readonly #server: Server;
  #snapshot: ClientSession | undefined;

  private constructor(server: Server) {
    this.#server = server;
    this.identity = server.identity;
  }

  static async open(location: Location): Promise<MongoConnection> {
    return new MongoConnection(await connect(location));
  }

  async datasetNames(): Promise<string[]> {
    return (await explaining(collectionNames(this.#server))).filter((name) => !isReserved(name));
  }

  async has(dataset: string | undefined): Promise<boolean> {
    return dataset !== undefined && (await this.datasetNames()).includes(dataset);
  }

  read(request: ReadRequest): Promise<Table> {
    return explaining(this.#read(request));
  }

  begin(): Transaction {
    return new MongoTransaction(this.#server);
  }

  destroy(dataset: string | undefined): Promise<void> {
    return explaining(dropCollection(this.#server, dataset as string));
  }

  async snapshot(): Promise<() => Promise<void>> {
    const session = this.#startSnapshot();
    this.#snapshot = session;
    return async () => {
      this.#snapshot = undefined;
      await session?.endSession();
    };
  }

  async maximum(dataset: string, field: string): Promise<Since | undefined> {
    // Rows that are about to be undone must not move the cursor. With none, every row is read again.
    if (await explaining(isHalfWritten(this.#server, dataset))) return undefined;
    return explaining(maximumOf(this.#server, dataset, field));
  }

  plan(request: WriteRequest): Promise<string[]> {
    return explaining(planFor(this.#server, request));
  }

  close(): Promise<void> {
    return this.#server.client.close();
  }

  /** A read concern in the URL is the user's own choice. */
  #startSnapshot(): ClientSession | undefined {
    const { client, hasSnapshots } = this.#server;
    return hasSnapshots && !client.readConcern ? client.startSession({ snapshot: true }) : undefined;
  }

  async #read(request: ReadRequest): Promise<Table> {
    const { dataset } = request;
    if (dataset === undefined) {
      throw new RunError('INVALID_OPTION', 'A query needs a collection to run on.', { hint: 'Name it after a #.' });
    }
    // The server would answer with no documents.
    if (!(await this.has(dataset))) throw new RunError('NOT_FOUND', `There is no collection ${quote(dataset)}.`);
    await this.#warnIfHalfWritten(dataset, request);
    const own = this.#snapshot ? undefined : this.#startSnapshot();
    try {
      return await readTable(this.#server, dataset, request, own ?? this.#snapshot);
    } finally {
      await own?.endSession();
    }
  }

  async #warnIfHalfWritten(dataset: string, { notify }: ReadRequest): Promise<void> {
    const isSo = await isHalfWritten(this.#server, dataset).catch((error) => {
      if (hasCode(error, CODE.unauthorized)) return false;
      throw error;
    });
    if (!isSo) return;
    const message = `${quote(dataset)} may hold part of a load that has not committed. If that load has died, the next one undoes it.`;
    notify({ code: 'LOAD_UNFINISHED', message });
  }
}
