import { quote, RunError } from '@decant/core';
import type { Collection, UUID } from 'mongodb';
import { EMPTY_DOCUMENT, splitDocuments } from '../bson/elements.ts';
import { newerFormat } from '../server/catalog.ts';
import { type CollectionInfo, collectionInfo, isSameCollection } from '../server/collections.ts';
import { CODE } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { CURRENT, DURABLE, scanCurrent } from '../server/wire.ts';
import { applyStep, type Change } from './changes.ts';
import { describeKey, filtersFor, ID_PATHS, keyOf } from './keys.ts';

const VERSION = 1;
/** Both sides of a change can be twice what a document holds. */
const PART_BYTES = 8 << 20;

/** Part of a step. Its bytes are each change's `before` and `after`, with an empty document for a missing side. */
interface Entry {
  readonly _id: number;
  readonly version: number;
  /** The `_id` of the step's first part, and the number of parts. */
  readonly first: number;
  readonly parts: number;
  readonly collection: string;
  readonly uuid: UUID | undefined;
  readonly bytes: Buffer;
}

function reversedChanges(parts: readonly Entry[]): Change[] {
  const all = Buffer.concat(parts.map(({ bytes }) => bytes));
  const sides = splitDocuments(all).map((side) => (side.length > EMPTY_DOCUMENT.length ? side : undefined));
  const changes: Change[] = [];
  while (sides.length > 0) changes.push({ before: sides.pop(), after: sides.pop() });
  return changes;
}

/** A record of changes, each step written before it is made, from which any process can undo them. */
export class Journal {
  readonly #server: Server;
  readonly #entries: Collection<Entry>;
  /** Marks the run's writes on the server. */
  readonly #comment: string;
  #count = 0;

  constructor(server: Server, name: string, comment: string) {
    this.#server = server;
    this.#entries = server.db.collection(name, { ...CURRENT, ...DURABLE });
    this.#comment = comment;
  }

  async record({ name, uuid }: CollectionInfo, step: readonly Change[]): Promise<void> {
    const all = Buffer.concat(step.flatMap(({ before = EMPTY_DOCUMENT, after = EMPTY_DOCUMENT }) => [before, after]));
    const parts = Math.ceil(all.length / PART_BYTES);
    const heading = { version: VERSION, first: this.#count, parts, collection: name, uuid };
    for (let at = 0; at < all.length; at += PART_BYTES) {
      await this.#entries.insertOne({ _id: this.#count++, ...heading, bytes: all.subarray(at, at + PART_BYTES) });
    }
  }

  /** Undoes the steps from last to first. It can be stopped at any point and run again. */
  async undo(beforeStep: () => Promise<void>): Promise<void> {
    for (;;) {
      const last = await this.#entries.findOne({}, { sort: { _id: -1 }, projection: { bytes: 0 } });
      if (!last) return;
      if (last.version !== VERSION) throw newerFormat(`The journal ${this.#entries.collectionName}`);
      await beforeStep();
      const ofStep = { _id: { $gte: last.first } };
      const parts = await this.#entries.find(ofStep, { sort: { _id: 1 }, promoteBuffers: true }).toArray();
      // A step that is not there in full was never begun or is undone, and a collection that is gone needs no repair.
      if (
        parts.length === last.parts &&
        isSameCollection(await collectionInfo(this.#server, last.collection), last.uuid)
      ) {
        await this.#restore(last.collection, reversedChanges(parts));
      }
      await this.#entries.deleteMany(ofStep);
    }
  }

  /** Changes that were never made, or that somebody has changed since, match nothing and are passed over. */
  async #restore(collection: string, reversed: readonly Change[]): Promise<void> {
    let rest = reversed[0].before ? reversed : await this.#stillDeleted(collection, reversed);
    for (let bypasses = false; rest.length > 0; bypasses = true) {
      const settings = { comment: this.#comment, ...(bypasses && { bypassDocumentValidation: true }) };
      const [refusal] = (await applyStep(this.#server, collection, rest, settings)).refusals;
      if (!refusal) return;
      rest = rest.slice(refusal.index);
      // A document may be older than the validator.
      if (refusal.code === CODE.documentValidationFailure && !bypasses) continue;
      const key = describeKey(rest[0].after ?? (rest[0].before as Buffer), ID_PATHS);
      throw new RunError(
        'STORE_FAILED',
        `The document with ${key} in ${quote(collection)} can't be put back: ${refusal.errmsg}.`,
      );
    }
  }

  async #stillDeleted(collection: string, insertions: readonly Change[]): Promise<Change[]> {
    const documents = insertions.map(({ after }) => after as Buffer);
    const byId = new Map(documents.map((after) => [keyOf(after, ID_PATHS), { after }]));
    for (const filter of filtersFor(documents, ID_PATHS)) {
      for await (const found of scanCurrent(this.#server, collection, [{ $match: filter }, { $project: { _id: 1 } }])) {
        for (const document of found) byId.delete(keyOf(document, ID_PATHS));
      }
    }
    return [...byId.values()];
  }
}
