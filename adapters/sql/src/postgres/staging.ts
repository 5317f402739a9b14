import { ByteWriter, type Column, DataError, type TextColumn } from '@decant/core';
import type { Blame, SqlColumn, Staging } from '../contracts.ts';
import { BINARY_HEADER, BINARY_TRAILER, binaryEncoderFor } from './binary-encoder.ts';
import { isFromServer, type PostgresClient, translated } from './client.ts';
import { encodeText, inputText } from './copy-encoder.ts';
import { CopyIn } from './copy-in.ts';
import { retyping } from './dialect.ts';

interface OpenCopy {
  readonly copy: CopyIn;
  readonly encode: (columns: readonly TextColumn[], writer: ByteWriter) => void;
  readonly finish: () => Promise<void>;
}

/** A table that is filled by COPY, which stays open until the connection is needed for something else. */
export class PostgresStaging implements Staging {
  readonly sql: string;
  readonly #client: PostgresClient;
  readonly #blame: Blame;
  #columns: readonly SqlColumn[];
  #open: OpenCopy | undefined;
  #rowCount = 0;
  #writer = new ByteWriter();

  constructor(client: PostgresClient, sql: string, columns: readonly SqlColumn[], blame: Blame) {
    this.sql = sql;
    this.#client = client;
    this.#columns = columns;
    this.#blame = blame;
  }

  async insert(cells: readonly Column[]): Promise<void> {
    if (!this.#open || this.#client.unfinished !== this.#open.finish) this.#open = await this.#start();
    // A new buffer for every batch would keep the garbage collector busy.
    if (!this.#open.copy.isFlushed) this.#writer = new ByteWriter(Math.ceil(this.#writer.length * 1.05));
    const writer = this.#writer;
    writer.length = 0;
    this.#open.encode(
      cells.map((column, index) => inputText(this.#columns[index], column)),
      writer,
    );
    this.#rowCount += cells[0].length;
    await this.#open.copy.write(writer.written());
  }

  async retype(columns: readonly SqlColumn[]): Promise<void> {
    const changes = columns.flatMap((column, index) =>
      column.type === this.#columns[index].type ? [] : [retyping(this.#columns[index], column)],
    );
    await this.#client.settle();
    if (changes.length > 0) await this.#client.query(`ALTER TABLE ${this.sql} ${changes.join(', ')}`);
    this.#columns = columns;
  }

  /** A hash join needs no index, only to know how many rows there are. */
  async index(columns: readonly SqlColumn[]): Promise<void> {
    if (columns.length > 0)
      await this.#client.query(`ANALYZE ${this.sql} (${columns.map(({ name }) => name).join(', ')})`);
  }

  async #start(): Promise<OpenCopy> {
    const encodeBinary = binaryEncoderFor(this.#columns.map(({ type }) => type));
    // FREEZE spares the table's first readers the rewriting of every page.
    const sql = `COPY ${this.sql} FROM STDIN (FORMAT ${encodeBinary ? 'binary' : 'text'}, FREEZE)`;
    const firstRow = this.#rowCount;
    const copy = await CopyIn.start(this.#client, sql, (error) => this.#located(error, firstRow));
    const finish = async (): Promise<void> => {
      if (encodeBinary) await copy.write(BINARY_TRAILER);
      await copy.end();
    };
    this.#client.unfinished = finish;
    if (encodeBinary) await copy.write(BINARY_HEADER);
    return { copy, encode: encodeBinary ?? encodeText, finish };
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
