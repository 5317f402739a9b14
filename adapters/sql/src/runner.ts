import {
  type ExecuteRequest,
  quote,
  type RawBatch,
  type ReadRequest,
  RunError,
  type SqlParameter,
  type SqlRunner,
  type SqlStatement,
  type Table,
  throwIfAborted,
  unlessAborted,
  type Value,
} from '@decant/core';
import type { Database, Session } from './contracts.ts';
import type { KeptSession } from './kept-session.ts';
import { rethrowFromCommit } from './server.ts';

const LEADING_COMMENTS = /^(?:\s|(?:--|#).*|\/\*[\s\S]*?\*\/)*/;
const TRANSACTION_CONTROL =
  /^(begin(?!\s+not\s+atomic)|start\s+transaction|commit|end|abort|rollback(?!\s+((work|transaction)\s+)?to\b))\b/i;

/** Runs the user's own statements on the session that a connection keeps. */
export class Runner implements SqlRunner {
  readonly store: string;
  readonly mostParameters: number;
  readonly readersBlockWriters: boolean | undefined;
  readonly #database: Database;
  readonly #kept: KeptSession;

  constructor(database: Database, kept: KeptSession) {
    this.store = database.dialect.name;
    this.mostParameters = database.dialect.binding.mostParameters;
    this.readersBlockWriters = database.readersBlockWriters;
    this.#database = database;
    this.#kept = kept;
  }

  quote(name: string): string {
    const { dialect } = this.#database;
    if (dialect.columnName(name, '') === name) return dialect.quote(name);
    throw new RunError('INVALID_OPTION', `${this.store} doesn't allow ${quote(name)} as a name.`);
  }

  placeholder(parameter: SqlParameter, number: number): string {
    return this.#database.dialect.binding.placeholder(parameter, number);
  }

  async query(statement: SqlStatement, request: Pick<ReadRequest, 'notify' | 'signal'>): Promise<Table> {
    const session = await this.#kept.take();
    const open = async (): Promise<Table> => {
      await session.beginReading();
      return session.query(statement.text, { ...request, parameters: this.#valuesOf(statement) });
    };
    const table = await this.#orGiveUp(session, unlessAborted(open(), request.signal));
    let isRead = false;
    return {
      fields: table.fields,
      async *batches(): AsyncGenerator<RawBatch> {
        yield* table.batches();
        isRead = true;
      },
      close: async () => {
        if (!isRead) return this.#giveUp(session);
        await this.#orGiveUp(session, session.endReading());
        await this.#kept.giveBack(session);
      },
    };
  }

  async execute(
    statements: Iterable<SqlStatement> | AsyncIterable<SqlStatement>,
    { transaction, signal }: ExecuteRequest,
  ): Promise<void> {
    const session = await this.#kept.take(true);
    const run = async (): Promise<void> => {
      if (transaction) await session.beginWriting();
      for await (const statement of statements) {
        // SQLite blocks, and would never let a signal in.
        await new Promise(setImmediate);
        throwIfAborted(signal);
        if (TRANSACTION_CONTROL.test(statement.text.replace(LEADING_COMMENTS, ''))) {
          throw new RunError('INVALID_OPTION', "A statement can't begin or end a transaction.", {
            hint: 'Statements that are given together, as a list, share one.',
          });
        }
        await session.execute(statement.text, this.#valuesOf(statement));
      }
    };
    await this.#orGiveUp(session, unlessAborted(run(), signal));
    if (transaction) await this.#orGiveUp(session, session.run('COMMIT').catch(rethrowFromCommit));
    await this.#kept.giveBack(session);
  }

  #valuesOf({ parameters }: SqlStatement): Value[] {
    return parameters.map(this.#database.dialect.binding.valueOf);
  }

  #orGiveUp<T>(session: Session, work: Promise<T>): Promise<T> {
    return work.catch(async (error) => {
      await this.#giveUp(session);
      throw error;
    });
  }

  /** A server would otherwise finish the statement, and hold its locks until then. */
  async #giveUp(session: Session): Promise<void> {
    await session.interrupt?.(() => this.#database.openSession()).catch(() => {});
    await session.close();
  }
}
