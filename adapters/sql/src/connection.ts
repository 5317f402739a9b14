import {
  type Connection,
  type Partition,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  type Since,
  type SqlRunner,
  type Table,
  type Transaction,
  Turns,
  type WriteRequest,
} from '@decant/core';
import type { Database, Session, TableShape } from './contracts.ts';
import { KeptSession } from './kept-session.ts';
import { Layout } from './load/layout.ts';
import { planOf } from './load/plan.ts';
import { SqlTransaction } from './load/transaction.ts';
import { maximumOf } from './maximum.ts';
import { parentsFirst } from './parents-first.ts';
import { readTable } from './read-table.ts';
import { Runner } from './runner.ts';

async function shapeOf(session: Session, dataset = ''): Promise<TableShape> {
  const shape = await session.describe(dataset);
  if (shape) return shape;
  throw new RunError('NOT_FOUND', `There is no table ${quote(dataset)}.`);
}

/** A session streams one result at a time, so a reading that overlaps another opens the table again. */
function oneAtATime(table: Table, reopen: () => Promise<Table>): Table['batches'] {
  let isReading = false;
  return async function* batches(partition?: Partition): AsyncGenerator<RawBatch> {
    const other = isReading ? await reopen() : undefined;
    isReading = true;
    try {
      yield* (other ?? table).batches(partition);
    } finally {
      if (other) await other.close?.();
      else isReading = false;
    }
  };
}

/** A SQL database as a store. Every reading and every transaction has a session to itself. */
export class SqlConnection implements Connection {
  readonly holdsMany = true;
  readonly sharesCommit = true;
  readonly identity: string;
  readonly beginPart: Connection['beginPart'];
  readonly #database: Database;
  readonly #turns = new Turns();
  /** For short jobs, such as looking a table up. */
  readonly #kept: KeptSession;
  /** While there is one, tables are read through it, one at a time. */
  #snapshot: { session: Session; isInUse: boolean } | undefined;

  constructor(database: Database, idle?: Session) {
    this.#database = database;
    this.identity = database.identity;
    const { beginPart } = database;
    this.beginPart = beginPart && ((ticket, part) => beginPart(ticket, part, (request) => this.#layoutOf(request)));
    this.#kept = new KeptSession(database, idle);
  }

  async datasetNames(): Promise<string[]> {
    const tables = await this.#briefly((session) => session.tables());
    return parentsFirst([...tables.keys()], (name) => tables.get(name) ?? []);
  }

  async has(dataset: string | undefined): Promise<boolean> {
    return dataset !== undefined && (await this.#briefly((session) => session.describe(dataset))) !== undefined;
  }

  async read(request: ReadRequest): Promise<Table> {
    const { session, release } = await this.#reader(request.snapshot);
    try {
      const table =
        request.query === undefined
          ? await readTable(this.#database.dialect, session, await shapeOf(session, request.dataset), request)
          : await session.query(request.query, request);
      const batches = oneAtATime(table, () => this.read(request));
      return { ...table, batches, facts: { format: this.#database.dialect.name.toLowerCase() }, close: release };
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** An inferred field gets a roomy column, which widens by the values themselves. */
  takesGuess(): boolean {
    return true;
  }

  begin(): Transaction {
    return new SqlTransaction(this.#database, (request) => this.#layoutOf(request));
  }

  destroy(dataset: string | undefined): Promise<void> {
    return this.#briefly(async (session) => {
      const shape = await shapeOf(session, dataset);
      // SQLite would delete the rows that refer to it.
      const child = shape.references.find(({ table }) => table !== shape.sql);
      if (child)
        throw new RunError('STORE_FAILED', `${quote(child.dataset)} refers to ${quote(dataset ?? '')}, so it stays.`);
      await session.run(`DROP ${shape.kind} ${shape.sql}`);
    });
  }

  async snapshot(): Promise<() => Promise<void>> {
    const session = await this.#openReading();
    const snapshot = { session, isInUse: false };
    this.#snapshot = snapshot;
    return () => {
      if (this.#snapshot === snapshot) this.#snapshot = undefined;
      return session.close();
    };
  }

  async maximum(dataset: string, field: string): Promise<Since | undefined> {
    const session = await this.#openReading();
    try {
      return await maximumOf(this.#database.dialect, session, await shapeOf(session, dataset), field);
    } finally {
      await session.close();
    }
  }

  async plan(request: WriteRequest): Promise<string[]> {
    return planOf(await this.#layoutOf(request));
  }

  sql(): SqlRunner {
    return new Runner(this.#database, this.#kept);
  }

  close(): Promise<void> {
    return this.#turns.take(() => this.#kept.close());
  }

  #layoutOf(request: WriteRequest): Promise<Layout> {
    return this.#briefly((session) => Layout.of(this.#database.dialect, session, request));
  }

  async #reader(shared?: string): Promise<{ session: Session; release(): Promise<void> }> {
    const snapshot = this.#snapshot;
    if (!snapshot || snapshot.isInUse || shared !== undefined) {
      const session = await this.#openReading(shared);
      return { session, release: () => session.close() };
    }
    snapshot.isInUse = true;
    const release = async (): Promise<void> => {
      snapshot.isInUse = false;
    };
    return { session: snapshot.session, release };
  }

  async #openReading(snapshot?: string): Promise<Session> {
    const session = await this.#database.openSession();
    await session.beginReading(snapshot).catch(async (error) => {
      await session.close();
      throw error;
    });
    return session;
  }

  #briefly<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#turns.take(async () => {
      const session = await this.#kept.take();
      try {
        return await work(session);
      } finally {
        await this.#kept.giveBack(session);
      }
    });
  }
}
