import { once } from 'node:events';
import { type Column, DataError } from '@decant/core';
import type { CopyStreamQuery } from 'pg-copy-streams';
import type { Blame, SqlColumn, Staging } from '../contracts.ts';
import { isFromServer, type PostgresClient, translated } from './client.ts';
import { encodeRows, inputText } from './copy-encoder.ts';
import { retyping } from './dialect.ts';

/** Room for the rows that are being sent while the next are made. */
const BUFFERED_BYTES = 2 << 20;

interface OpenCopy {
  readonly stream: CopyStreamQuery;
  /** Rejects with the error that ends the COPY, and never resolves. */
  readonly failure: Promise<never>;
  readonly finish: () => Promise<void>;
}

/** A table that is filled by COPY, which stays open until the connection is needed for something else. */
export class PostgresStaging implements Staging {
  readonly sql: string;
  readonly #client: PostgresClient;
  readonly #blame: Blame;
  #columns: readonly SqlColumn[];
  #copy: OpenCopy | undefined;
  #rowCount = 0;
  #expectedBytes = 1024;

  constructor(client: PostgresClient, sql: string, columns: readonly SqlColumn[], blame: Blame) {
    this.sql = sql;
    this.#client = client;
    this.#columns = columns;
    this.#blame = blame;
  }

  async insert(cells: readonly Column[]): Promise<void> {
    const bytes = encodeRows(
      cells.map((column, index) => inputText(this.#columns[index], column)),
      this.#expectedBytes,
    );
    this.#expectedBytes = Math.ceil(bytes.length * 1.05);
    if (!this.#copy || this.#client.unfinished !== this.#copy.finish) this.#copy = await this.#start();
    const { stream, failure } = this.#copy;
    this.#rowCount += cells[0].length;
    await Promise.race([failure, Promise.resolve()]);
    if (!stream.write(bytes)) await Promise.race([failure, once(stream, 'drain').catch(() => failure)]);
  }

  async retype(columns: readonly SqlColumn[]): Promise<void> {
    const changes = columns.flatMap((column, index) =>
      column.type === this.#columns[index].type ? [] : [retyping(this.#columns[index], column)],
    );
    if (changes.length > 0) await this.#client.query(`ALTER TABLE ${this.sql} ${changes.join(', ')}`);
    this.#columns = columns;
  }

  /** A hash join needs no index, only to know how many rows there are. */
  async index(columns: readonly SqlColumn[]): Promise<void> {
    if (columns.length > 0)
      await this.#client.query(`ANALYZE ${this.sql} (${columns.map(({ name }) => name).join(', ')})`);
  }

  async #start(): Promise<OpenCopy> {
    const { default: streams } = await import('pg-copy-streams');
    // FREEZE spares the table's first readers the rewriting of every page.
    const stream = streams.from(`COPY ${this.sql} FROM STDIN (FREEZE)`, { highWaterMark: BUFFERED_BYTES });
    const firstRow = this.#rowCount;
    const failure = new Promise<never>((_, reject) =>
      stream.on('error', (error) => reject(this.#located(error, firstRow))),
    );
    failure.catch(() => {});
    const finish = async (): Promise<void> => {
      await Promise.race([failure, Promise.resolve()]);
      await Promise.race([failure, new Promise((resolve) => stream.end(resolve))]);
    };
    await this.#client.submit(stream);
    this.#client.unfinished = finish;
    return { stream, failure, finish };
  }

  /** The server's context reads `COPY table, line 3, column price: "x"`, in its own language. */
  #located(cause: unknown, firstRow: number): unknown {
    const error = translated(cause);
    const [, line, rest] =
      (isFromServer(cause) && /COPY\W+decant_staged_\w+\D+(\d+)([^:]*)/.exec(cause.where ?? '')) || [];
    if (!(error instanceof DataError) || line === undefined) return error;
    const field = this.#columns.find(({ name }) => rest.endsWith(` ${name}`))?.field.name;
    return this.#blame(new DataError(error.code, error.reason, { field, cause }), firstRow + Number(line) - 1);
  }
}
