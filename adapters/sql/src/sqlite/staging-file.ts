import { availableParallelism } from 'node:os';
import { DataError } from '@decant/core';
import { isInUtf8 } from './encoding-check.ts';
import { type Handle, translated } from './file.ts';
import type { Order, Outcome } from './inserter.ts';
import type { Parcel } from './parcel.ts';
import { SqliteThread } from './thread.ts';

/** Inserts on this thread the rows of a parcel that the other one didn't. */
type Redo = (firstRow: number) => void;

/** A smaller load is done before a thread could start. */
const THREAD_FROM_CELLS = 100_000;
const MOST_PARCELS_UNDER_WAY = 4;

function startInsertThread(path: string): SqliteThread<Order, Outcome> {
  return new SqliteThread(
    { kind: 'insert', path },
    ({ message }): Outcome => ({ insertedCount: 0, failure: { message } }),
  );
}

/**
 * The file in which rows wait. Inserting takes longer than reading and converting them, so during a large load the
 * file is lent to a second thread. Anything else that needs the file takes it back first.
 */
export class StagingFile {
  readonly #handle: Handle;
  #mayLend: boolean;
  #thread: SqliteThread<Order, Outcome> | undefined;
  #cellCount = 0;
  /** Set while the file is lent. */
  #underWay: { outcome: Promise<Outcome>; redo: Redo }[] | undefined;
  #returning = Promise.resolve();

  constructor(handle: Handle) {
    this.#handle = handle;
    // A parcel's bytes are read in the file's encoding.
    this.#mayLend = availableParallelism() > 1 && isInUtf8(handle);
  }

  /** Counts cells that are about to be inserted, and says whether the other thread could take them. */
  canDelegate(cellCount: number): boolean {
    this.#cellCount += cellCount;
    if (this.#mayLend && this.#cellCount >= THREAD_FROM_CELLS) this.#thread ??= startInsertThread(this.#handle.name);
    return this.#thread?.isReady ?? false;
  }

  async delegate(parcel: Parcel, redo: Redo): Promise<void> {
    await this.#returning;
    try {
      if (!this.#underWay) this.#handle.exec('COMMIT');
    } catch (error) {
      throw translated(error);
    }
    this.#underWay ??= [];
    const underWay = this.#underWay;
    if (this.#thread) underWay.push({ outcome: this.#thread.send(parcel), redo });
    if (underWay.length < MOST_PARCELS_UNDER_WAY) return;
    if ((await underWay[0].outcome).failure) await this.own();
    else underWay.shift();
  }

  /** The file with every row so far in it. A row that the other thread couldn't insert fails here, in the usual way. */
  async own(): Promise<Handle> {
    const underWay = this.#underWay;
    this.#underWay = undefined;
    if (underWay) this.#returning = this.#takeBack(underWay);
    await this.#returning;
    return this.#handle;
  }

  async close(): Promise<void> {
    this.#mayLend = false;
    await this.own().catch(() => {});
    await this.#thread?.close();
    this.#thread = undefined;
  }

  async #takeBack(underWay: readonly { outcome: Promise<Outcome>; redo: Redo }[]): Promise<void> {
    const returned = await this.#thread?.send('return');
    const outcomes = await Promise.all(underWay.map(({ outcome }) => outcome));
    const errors = [...outcomes, returned].flatMap((each) =>
      each?.failure ? [translated(Object.assign(new Error(), each.failure))] : [],
    );
    // Any failure but a refused row may have undone earlier rows.
    const fatal = errors.find((error) => !(error instanceof DataError));
    if (fatal) throw fatal;
    this.#handle.exec('BEGIN');
    const failed = outcomes.findIndex(({ failure }) => failure);
    for (let index = failed; failed >= 0 && index < underWay.length; index++)
      underWay[index].redo(outcomes[index].insertedCount);
  }
}
