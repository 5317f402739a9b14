import type { Socket } from 'node:net';
import { DataError, DecantError, messageOf, publishSql, RunError } from '@decant/core';
import type { Connection, ConnectionOptions, FieldPacket, Query, QueryError, ResultSetHeader } from 'mysql2';
import { RunQueue } from '../run-queue.ts';
import {
  asSentence,
  CONNECT_TIMEOUT_MS,
  cannotConnect,
  connectionLost,
  LOCK_TIMEOUT_SECONDS,
  PROBE_AFTER_MS,
  type ServerAccess,
} from '../server.ts';

type MysqlCell = null | string | number | Uint8Array | object;
export type Parameter = null | string | number | bigint | boolean | Buffer;

/** Without these the library rounds numbers, and reads times in the process's zone. */
const EXACT: ConnectionOptions = {
  charset: 'UTF8MB4_GENERAL_CI',
  dateStrings: true,
  supportBigNumbers: true,
  bigNumberStrings: true,
  decimalNumbers: false,
  jsonStrings: true,
  rowsAsArray: true,
  typeCast: true,
  namedPlaceholders: false,
  nestTables: false,
  flags: ['-LOCAL_FILES'],
};

/** The server gives up on a client that is slow to take its rows, after a minute by default. */
const SETTINGS = `SET time_zone = '+00:00', autocommit = 1, sql_safe_updates = 0, sql_select_limit = 18446744073709551615,
  net_write_timeout = 86400, lock_wait_timeout = ${LOCK_TIMEOUT_SECONDS},
  innodb_lock_wait_timeout = ${LOCK_TIMEOUT_SECONDS}, sql_quote_show_create = 1`;

/** No default, a CHECK of MySQL and of MariaDB, and a trigger's SIGNAL. The others have the SQLSTATE class 23. */
const CONSTRAINT_ERRORS = [1364, 3819, 4025, 1644];
/** A cut value, a wrong one, and one that the column's character set lacks. The others have the class 22. */
const VALUE_ERRORS = [1265, 1366, 3988];
/** Shutting down, killed, and timed out. */
const CONNECTION_ERRORS = [1053, 1927, 4031];

export function errorNumberOf(error: unknown): number | undefined {
  return error instanceof DecantError ? (error.cause as QueryError | undefined)?.errno : undefined;
}

/** The result of a statement. */
export interface RowStream {
  readonly fields: readonly FieldPacket[];
  readonly runs: RunQueue;
}

/** A row as the library hands it to a statement's parser. It is good only until the next. */
interface RowPacket {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
}

/** The library's own parser makes a value of every cell. This hook is not in its types, so its version is held to one. */
function takeRawRows(statement: Query, runs: RunQueue): void {
  class RawRows {
    next({ buffer, offset, end }: RowPacket): void {
      runs.add(new Uint8Array(buffer.buffer, buffer.byteOffset + offset, end - offset));
    }
  }
  Object.assign(statement, { buildParserFromFields: () => RawRows });
}

/** One connection, on which no value is rounded and every error is Decant's. */
export class MysqlClient {
  /** Finishes the work that is still under way. It is called before the next statement. */
  unfinished: (() => Promise<void>) | undefined;
  readonly #connection: Connection;
  /** What waits for the server, to be told if the connection ends. The library tells only some. */
  readonly #waiting = new Set<(error: DecantError) => void>();
  #failure: DecantError | undefined;

  private constructor(connection: Connection) {
    this.#connection = connection;
    connection.on('error', (error) => this.#fail(connectionLost('MySQL', error)));
  }

  /** Only a connection that runs none of the user's own SQL may take `multipleStatements`. */
  static async connect(
    access: ServerAccess<ConnectionOptions>,
    { multipleStatements = false } = {},
  ): Promise<MysqlClient> {
    const { default: mysql } = await import('mysql2');
    let client: MysqlClient | undefined;
    try {
      const connection = mysql.createConnection({
        connectTimeout: CONNECT_TIMEOUT_MS,
        enableKeepAlive: true,
        keepAliveInitialDelay: PROBE_AFTER_MS,
        // The server has one allowance for all its clients, which the library's default would use up.
        maxPreparedStatements: 100,
        ...(await access.settings()),
        ...EXACT,
        multipleStatements,
      });
      client = new MysqlClient(connection);
      await new Promise<void>((resolve, reject) => connection.connect((error) => (error ? reject(error) : resolve())));
      await access.setUp?.(connection);
      // A server can be set to ignore what the client has asked for.
      await client.lookUp('SET NAMES utf8mb4 COLLATE utf8mb4_general_ci');
      await client.lookUp(SETTINGS);
      await client.lookUp('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      return client;
    } catch (error) {
      await client?.close();
      throw cannotConnect('MySQL', error);
    }
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get isBusy(): boolean {
    return this.#waiting.size > 0;
  }

  get threadId(): number {
    return this.#connection.threadId;
  }

  async run(sql: string): Promise<ResultSetHeader> {
    await this.settle();
    return this.send(sql);
  }

  /** Runs a statement as part of the `unfinished` work. `shown` is what is published, if anything. */
  send<T = ResultSetHeader>(sql: string, values?: readonly Parameter[], shown: string | null = sql): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      if (shown !== null) publishSql('MySQL', shown);
      this.#waiting.add(reject);
      const done = (error: QueryError | null, result: unknown): void => {
        this.#waiting.delete(reject);
        if (error) reject(this.#translated(error));
        else resolve(result as T);
      };
      if (values) this.#connection.execute(sql, [...values], done);
      else this.#connection.query(sql, done);
    });
  }

  async rows(sql: string, values?: readonly Parameter[]): Promise<MysqlCell[][]> {
    await this.settle();
    return this.send(sql, values);
  }

  /** Like `rows`, but it isn't published. */
  async lookUp(sql: string, values?: readonly Parameter[]): Promise<MysqlCell[][]> {
    await this.settle();
    return this.send(sql, values, null);
  }

  /** The columns that a statement would give, without running it. */
  async resultFields(sql: string): Promise<readonly FieldPacket[]> {
    await this.settle();
    return new Promise((resolve, reject) => {
      this.#connection.prepare(sql, (error, statement) =>
        error ? reject(this.#translated(error)) : resolve((statement as unknown as { columns: FieldPacket[] }).columns),
      );
    });
  }

  /** It uses the binary protocol, because as text a FLOAT has only six digits. */
  async stream(sql: string, values: readonly Parameter[]): Promise<RowStream> {
    await this.settle();
    const runs = new RunQueue(this.#socket);
    const fields = await new Promise<readonly FieldPacket[]>((resolve, reject) => {
      const end = (error?: DecantError): void => {
        this.#waiting.delete(end);
        runs.end(error);
        if (error) reject(error);
        else resolve([]);
      };
      publishSql('MySQL', sql);
      this.#waiting.add(end);
      const statement = this.#connection.execute(sql, [...values]);
      takeRawRows(statement, runs);
      let resultCount = 0;
      statement
        .on('fields', (packets: FieldPacket[] | undefined) => {
          // A procedure can give several, which need not be alike.
          if (packets && resultCount++ > 0)
            this.#fail(new RunError('INVALID_OPTION', 'A query must give only one result.'));
          else if (packets) resolve(packets);
        })
        .on('error', (error) => end(this.#translated(error)))
        .on('end', () => end());
    });
    // If the reader stops early, the rest is skipped only once the connection is needed again.
    this.unfinished = () => runs.skipRest();
    return { fields, runs };
  }

  async settle(): Promise<void> {
    const finish = this.unfinished;
    this.unfinished = undefined;
    await finish?.();
    if (this.#failure) throw this.#failure;
  }

  async close(): Promise<void> {
    const isIdle = this.isOpen && !this.isBusy;
    this.#fail(new RunError('INVALID_STATE', 'The connection has been closed.'));
    if (isIdle) await new Promise((resolve) => this.#connection.end(resolve));
    else this.#socket.destroy();
  }

  get #socket(): Socket {
    return (this.#connection as Connection & { stream: Socket }).stream;
  }

  #fail(error: DecantError): void {
    this.#failure ??= error;
    for (const tell of this.#waiting) tell(this.#failure);
    this.#waiting.clear();
  }

  #translated(error: QueryError): DecantError {
    const { errno = 0, sqlState = '', fatal } = error;
    if (fatal || CONNECTION_ERRORS.includes(errno)) this.#fail(connectionLost('MySQL', error));
    if (this.#failure) return this.#failure;
    // The library's error has the whole statement, and so a megabyte of data.
    const cause = Object.assign(new Error(error.message), { errno, code: error.code });
    // The row that the server names is one of a statement, not of the source.
    const reason = asSentence(messageOf(error).replace(/ at row \d+$/, ''));
    if (sqlState.startsWith('23') || CONSTRAINT_ERRORS.includes(errno))
      return new DataError('CONSTRAINT_VIOLATED', reason, { cause });
    if (sqlState.startsWith('22') || VALUE_ERRORS.includes(errno)) return new DataError('BAD_VALUE', reason, { cause });
    return new RunError('STORE_FAILED', reason, { cause });
  }
}
