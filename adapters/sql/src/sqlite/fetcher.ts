import { hasSpareCore } from '@decant/io';
import type { SqlValue } from '../contracts.ts';
import { type Handle, inodeOf } from './file.ts';
import { SqliteThread } from './thread.ts';
import type { Fetch, Fetched } from './worker.ts';

/**
 * Has a second thread run statements of a reading. Outside WAL mode the reading's lock keeps everyone from changing the
 * file, so both see the same. In it there is no way to share a snapshot, and so no thread.
 */
export class Fetcher {
  readonly #handle: Handle;
  #thread: SqliteThread<Fetch, Fetched> | undefined;

  constructor(handle: Handle) {
    this.#handle = handle;
  }

  get isReady(): boolean {
    return this.#thread?.isReady ?? false;
  }

  /** Says whether there is a thread. */
  start(): boolean {
    const handle = this.#handle;
    if (
      !this.#thread &&
      hasSpareCore() &&
      handle.prepare('SELECT * FROM pragma_journal_mode').pluck().get() !== 'wal'
    ) {
      this.#thread = new SqliteThread<Fetch, Fetched>(
        { kind: 'fetch', path: handle.name, inode: inodeOf(handle) },
        () => undefined,
      );
    }
    return this.#thread !== undefined;
  }

  /** Asks for a statement's first row, and gives the function that takes it. What the thread can't do is done then, here. */
  order(
    sql: string,
    parameters: readonly SqlValue[],
    isDelegated = this.isReady,
  ): () => Promise<SqlValue[] | undefined> {
    const fetching = isDelegated ? this.#thread?.send({ sql, parameters }) : undefined;
    return async () =>
      (await fetching) ??
      this.#handle
        .prepare<SqlValue[], SqlValue[]>(sql)
        .raw()
        .get(...parameters);
  }

  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.send('close');
    await thread?.close();
  }
}
