import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { DataError, DecantError, messageOf, publishSql, RunError } from '@decant/core';
import type { Client, ClientConfig, Connection, DatabaseError, QueryArrayResult, Submittable } from 'pg';
import {
  asSentence,
  CONNECT_TIMEOUT_MS,
  cannotConnect,
  connectionLost,
  PROBE_AFTER_MS,
  type ServerAccess,
} from '../server.ts';

export type TextRow = (string | null)[];

/** What node-postgres has for cancelling, and leaves out of its types. */
interface CancelKey {
  readonly processID: number;
  readonly secretKey: number;
}

interface CancelLine extends Connection {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processId: number, secretKey: number): void;
}

const LONGEST_DETAIL = 200;
/** The library's own parsers round numbers, and read times in the process's zone. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

export function isFromServer(error: unknown): error is DatabaseError {
  return error instanceof Error && 'severity' in error && 'code' in error;
}

/** By https://www.postgresql.org/docs/current/errcodes-appendix.html. */
export function translated(error: unknown): DecantError {
  if (error instanceof DecantError) return error;
  if (!isFromServer(error) || /^(08|57P|25P03)/.test(error.code ?? '')) return connectionLost('PostgreSQL', error);
  const { code = '', detail = '' } = error;
  const shortDetail = detail.length > LONGEST_DETAIL ? `${detail.slice(0, LONGEST_DETAIL)}…` : detail;
  const reason = [messageOf(error), shortDetail].filter(Boolean).map(asSentence).join(' ');
  // P0001 is what a trigger raises by default.
  if (/^(23|P0001)/.test(code))
    return new DataError('CONSTRAINT_VIOLATED', reason, { field: error.column, cause: error });
  if (code.startsWith('22')) return new DataError('BAD_VALUE', reason, { cause: error });
  return new RunError('STORE_FAILED', reason, { cause: error });
}

/** One connection, on which every value is text and every error is Decant's. */
export class PostgresClient {
  /** Ends a COPY that is still open. It is called before the next statement. */
  unfinished: (() => Promise<void>) | undefined;
  readonly #client: Client;
  #failure: DecantError | undefined;
  #running = 0;

  private constructor(client: Client) {
    this.#client = client;
    client.on('error', (error) => {
      this.#failure ??= translated(error);
    });
  }

  static async connect(access: ServerAccess<ClientConfig>): Promise<PostgresClient> {
    const { default: pg } = await import('pg');
    let client: Client | undefined;
    try {
      const defaults = {
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        keepAlive: true,
        keepAliveInitialDelayMillis: PROBE_AFTER_MS,
        fallback_application_name: 'decant',
      };
      client = new pg.Client({ ...defaults, ...(await access.settings()) });
      const connection = new PostgresClient(client);
      await client.connect();
      await access.setUp?.(client);
      return connection;
    } catch (error) {
      client?.connection.stream.destroy();
      throw cannotConnect('PostgreSQL', error);
    }
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  get isBusy(): boolean {
    return this.#running > 0;
  }

  get socket(): Duplex {
    return this.#client.connection.stream;
  }

  /** With `values`, even none, the text must be a single statement. */
  async query(text: string, values?: readonly unknown[]): Promise<QueryArrayResult<TextRow>> {
    await this.settle();
    publishSql('PostgreSQL', text);
    return this.lookUp(text, values);
  }

  /** Like `query`, but it isn't published. */
  async lookUp(text: string, values?: readonly unknown[]): Promise<QueryArrayResult<TextRow>> {
    await this.settle();
    this.#running++;
    try {
      const config = {
        text,
        values: values && [...values],
        rowMode: 'array' as const,
        types: AS_TEXT as ClientConfig['types'],
        queryMode: values && 'extended',
      };
      return await this.#client.query<TextRow>(config);
    } catch (error) {
      throw this.#failure ?? translated(error);
    } finally {
      this.#running--;
    }
  }

  async submit(sql: string, copy: Submittable): Promise<void> {
    await this.settle();
    publishSql('PostgreSQL', sql);
    this.#client.query(copy);
  }

  async settle(): Promise<void> {
    const finish = this.unfinished;
    this.unfinished = undefined;
    await finish?.();
    if (this.#failure) throw this.#failure;
  }

  /** By the protocol's own request, which a pooler passes to the right backend. The server hangs up once it has acted. */
  async cancel(): Promise<void> {
    if (!this.isOpen || !(this.isBusy || this.unfinished)) return;
    const { default: pg } = await import('pg');
    const { host, port, processID, secretKey } = this.#client as Client & CancelKey;
    const line = new pg.Connection() as unknown as CancelLine;
    line.on('connect', () => line.cancel(processID, secretKey));
    if (host.startsWith('/')) line.connect(`${host}/.s.PGSQL.${port}`);
    else line.connect(port, host);
    await once(line, 'end', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).finally(() => line.stream.destroy());
  }

  async close(): Promise<void> {
    if (this.#failure) return void this.socket.destroy();
    this.#failure = new RunError('INVALID_STATE', 'The connection has been closed.');
    await this.#client.end();
  }
}
