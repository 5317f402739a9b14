import { alreadyExists, type RunError, throwIfAborted } from '@decant/core';
import type { UUID } from 'mongodb';
import { catalogEntry, catalogOf, dropCollection } from '../server/catalog.ts';
import { collectionInfo, isSameCollection } from '../server/collections.ts';
import { CODE, explaining, hasCode, isConnectionLoss, unknownOutcome } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { DURABLE, write } from '../server/wire.ts';
import type { Receiver } from './collection-stage.ts';
import { indexesFor } from './indexes.ts';
import { hasOwnIds, hintOf } from './layout.ts';
import type { Parcel, Parcels } from './parcels.ts';
import { changedMeanwhile, culpritIn, refusalError } from './refusals.ts';
import type { Run } from './run.ts';
import type { Target } from './target.ts';

/** Fills a hidden collection, which one rename then publishes. */
export class Rebuild implements Receiver {
  readonly target: Target;
  readonly #server: Server;
  readonly #parcels: Parcels;
  readonly #staging: string;
  #uuid: UUID | undefined;
  /** How many fields had turned to text when the first document was sent. */
  #textCount: number | undefined;
  /** One insert runs while the next is encoded. More at once would not keep the rows in order. */
  #inserting: Promise<void> = Promise.resolve();

  constructor(server: Server, run: Run, target: Target, parcels: Parcels) {
    this.#server = server;
    this.target = target;
    this.#parcels = parcels;
    this.#staging = run.temporaryName();
  }

  async create(): Promise<void> {
    await this.#server.db.command({ create: this.#staging, ...this.target.existing?.info.options, ...DURABLE });
    this.#uuid = (await collectionInfo(this.#server, this.#staging))?.uuid;
    // Made first, so that the server refuses the very row that breaks one. The others are faster to build last.
    await this.#createIndexes(true);
  }

  async receive(parcel: Parcel): Promise<void> {
    this.#textCount ??= this.#parcels.turnedToText.length;
    if (this.#isStale) return;
    const previous = this.#inserting;
    this.#inserting = previous.then(() => explaining(this.#insert(parcel)));
    this.#inserting.catch(() => {});
    await previous;
    // Lets the driver send it before the next is encoded.
    await new Promise(setImmediate);
  }

  async finish(signal: AbortSignal): Promise<void> {
    await this.#inserting;
    if (this.#isStale) {
      await dropCollection(this.#server, this.#staging);
      await this.create();
      for (const parcel of this.#parcels) {
        throwIfAborted(signal);
        await this.#insert(parcel);
      }
    }
    await this.#createIndexes(false);
    const { layout } = this.target;
    const hints = { fields: layout.stored.map(hintOf), hasGeneratedIds: !hasOwnIds(layout) };
    await catalogOf(this.#server).insertOne(catalogEntry(this.#uuid as UUID, hints));
  }

  /** Fails if the rename would, or would publish less than was sent. */
  async verify(): Promise<void> {
    const { name, request } = this.target;
    if (!(await this.#isAt(this.#staging))) throw changedMeanwhile('dropped its staging collection');
    if (request.mode !== 'replace' && (await collectionInfo(this.#server, name))) throw this.#appeared();
  }

  async publish(): Promise<void> {
    const server = this.#server;
    const { name, request } = this.target;
    const old = await collectionInfo(server, name);
    try {
      await server.db.renameCollection(this.#staging, name, { dropTarget: request.mode === 'replace', ...DURABLE });
    } catch (error) {
      if (hasCode(error, CODE.namespaceExists)) throw this.#appeared();
      if (!isConnectionLoss(error)) throw error;
      // It may be only the answer that was lost.
      if (!(await this.#isAt(name).catch(() => false))) throw unknownOutcome(error);
    }
    // The rows have landed, and an entry for a collection that is gone does no harm.
    if (old?.uuid)
      await catalogOf(server)
        .deleteOne({ _id: old.uuid })
        .catch(() => {});
  }

  /** Waits for an insert under way, which would otherwise make the staging collection anew. */
  async settle(): Promise<void> {
    await this.#inserting.catch(() => {});
  }

  /** The documents sent so far hold a field that has since turned to text. */
  get #isStale(): boolean {
    return this.#textCount !== undefined && this.#textCount !== this.#parcels.turnedToText.length;
  }

  async #isAt(name: string): Promise<boolean> {
    return isSameCollection(await collectionInfo(this.#server, name), this.#uuid);
  }

  #appeared(): RunError {
    return this.target.request.mode === 'create' ? alreadyExists() : changedMeanwhile('created it');
  }

  async #insert(parcel: Parcel): Promise<void> {
    const [refusal] = (await write(this.#server, 'insert', this.#staging, parcel.bytes, {})).refusals;
    if (refusal) throw refusalError(this.target.name, refusal, culpritIn(parcel, refusal.index), this.#parcels);
  }

  async #createIndexes(areUnique: boolean): Promise<void> {
    const indexes = indexesFor(this.target).filter(({ unique }) => Boolean(unique) === areUnique);
    if (indexes.length > 0) await this.#server.db.command({ createIndexes: this.#staging, indexes, ...DURABLE });
  }
}
