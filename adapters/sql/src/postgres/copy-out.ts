import type { TextColumn } from '@decant/core';
import type { Connection } from 'pg';
import { PADDING } from '../columns/text-cells.ts';
import { RunQueue } from '../run-queue.ts';
import { type PostgresClient, translated } from './client.ts';
import { decodeRows } from './copy-decoder.ts';

/** Streams the rows of a SELECT as columns of PostgreSQL's text. */
export async function* copyOut(client: PostgresClient, select: string, width: number): AsyncGenerator<TextColumn[]> {
  const sql = `COPY (${select}) TO STDOUT`;
  const runs = new RunQueue(client.socket);
  // A query as node-postgres takes one. Each row comes as a message.
  const copy = {
    submit: (connection: Connection) => connection.query(sql),
    handleCopyData: ({ chunk }: { chunk: Buffer }) => runs.add(chunk),
    handleCommandComplete: () => {},
    handleReadyForQuery: () => runs.end(),
    handleError: (error: unknown) => runs.end(translated(error)),
  };
  await client.submit(sql, copy);
  // If the reader stops early, the rest is skipped only once the connection is needed again.
  client.unfinished = () => runs.skipRest();
  for (let run = await runs.next(); run; run = await runs.next()) {
    run.writer.text(PADDING);
    yield decodeRows(run.writer.written(), width, run.rowCount);
  }
  client.unfinished = undefined;
}
