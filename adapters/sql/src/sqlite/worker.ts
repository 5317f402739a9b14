// What runs on SQLite's second thread. It imports nothing else of Decant's, so that it starts quickly.
import { statSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import type { SqlValue } from '../contracts.ts';
import { Inserter, type Order, type Outcome } from './inserter.ts';

export type Job = { readonly kind: 'insert'; readonly path: string } | FetchJob;

interface FetchJob {
  readonly kind: 'fetch';
  readonly path: string;
  /** That of the file which the main thread has open. */
  readonly inode: bigint | undefined;
}

/** Asks for a statement's first row. `close` lets go of the file. */
export type Fetch = { readonly sql: string; readonly parameters: readonly SqlValue[] } | 'close';

/** Nothing after any trouble. The main thread then runs the statement itself, and knows what to say. */
export type Fetched = SqlValue[] | undefined;

function inserting(path: string): (order: Order) => Outcome {
  let inserter: Inserter | undefined;
  return (order) => {
    inserter ??= new Inserter(path);
    const outcome = inserter.obey(order);
    if (order === 'return') inserter = undefined;
    return outcome;
  };
}

function fetching({ path, inode }: FetchJob): (order: Fetch) => Fetched {
  const handle = new Sqlite(path, { fileMustExist: true, readonly: true, timeout: 0 });
  if (statSync(path, { bigint: true }).ino !== inode) throw new Error('The file has been replaced.');
  // It reads each page once.
  handle.pragma('cache_size = -500');
  return (order) =>
    order === 'close'
      ? void handle.close()
      : handle
          .prepare<SqlValue[], SqlValue[]>(order.sql)
          .raw()
          .get(...order.parameters);
}

export function serve(): void {
  const job: Job = workerData;
  const obey = job.kind === 'insert' ? inserting(job.path) : fetching(job);
  parentPort?.on('message', (order: Order & Fetch) => parentPort?.postMessage(obey(order)));
  parentPort?.postMessage('ready');
}
