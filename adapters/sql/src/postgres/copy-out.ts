import { ByteWriter, type TextColumn } from '@decant/core';
import type { Connection, Submittable } from 'pg';
import { type PostgresClient, translated } from './client.ts';
import { decodeRows, PADDING } from './copy-decoder.ts';

const RUN_BYTES = 1 << 19;

interface Run {
  readonly writer: ByteWriter;
  rows: number;
}

function newRun(): Run {
  return { writer: new ByteWriter(RUN_BYTES + 4096), rows: 0 };
}

/** COPY TO STDOUT as a query for node-postgres, which hands it each row as a message. */
class CopyOut implements Submittable {
  readonly #sql: string;
  readonly #full: Run[] = [];
  #run = newRun();
  #connection: Connection | undefined;
  #outcome: { error?: unknown } | undefined;
  #wake: () => void = () => {};

  constructor(sql: string) {
    this.#sql = sql;
  }

  submit(connection: Connection): void {
    this.#connection = connection;
    connection.query(this.#sql);
  }

  handleCopyData({ chunk }: { chunk: Buffer }): void {
    const { writer } = this.#run;
    writer.reserve(chunk.length);
    writer.bytes.set(chunk, writer.length);
    writer.length += chunk.length;
    this.#run.rows++;
    if (writer.length < RUN_BYTES) return;
    this.#full.push(this.#run);
    this.#run = newRun();
    this.#connection?.stream.pause();
    this.#wake();
  }

  handleCommandComplete(): void {}

  handleReadyForQuery(): void {
    if (this.#run.rows > 0) this.#full.push(this.#run);
    this.#end({});
  }

  handleError(error: unknown): void {
    this.#end({ error });
  }

  /** The next run of rows, or nothing at the end. */
  async next(): Promise<Run | undefined> {
    while (this.#full.length === 0 && !this.#outcome) {
      this.#connection?.stream.resume();
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    if (this.#outcome?.error) throw translated(this.#outcome.error);
    return this.#full.shift();
  }

  #end(outcome: { error?: unknown }): void {
    this.#outcome ??= outcome;
    this.#connection?.stream.resume();
    this.#wake();
  }
}

/** Streams the rows of a SELECT as columns of PostgreSQL's text. */
export async function* copyOut(client: PostgresClient, select: string, width: number): AsyncGenerator<TextColumn[]> {
  const sql = `COPY (${select}) TO STDOUT`;
  const copy = new CopyOut(sql);
  await client.submit(sql, copy);
  // If the reader stops early, the rest is skipped only once the connection is needed again.
  client.unfinished = async () => {
    while (await copy.next());
  };
  for (let run = await copy.next(); run; run = await copy.next()) {
    const { bytes, length } = run.writer;
    yield decodeRows(bytes.fill(0x20, length, length + PADDING).subarray(0, length + PADDING), width, run.rows);
  }
  client.unfinished = undefined;
}
