import { DataError, placeOf, quote, throwIfAborted } from '@decant/core';
import { BSON, type ClientSession, type Document, type UUID } from 'mongodb';
import { splitDocuments } from '../bson/elements.ts';
import { CATALOG, catalogEntry, type Hints, hintsFor } from '../server/catalog.ts';
import { type CollectionInfo, collectionInfo, isSameCollection } from '../server/collections.ts';
import type { Server } from '../server/server.ts';
import { scanCurrent } from '../server/wire.ts';
import { applyStep, type Change, stepsOf } from './changes.ts';
import type { CollectionStage } from './collection-stage.ts';
import { KeySet } from './key-set.ts';
import { describeKey, filtersFor, ID_PATHS, type KeyPaths, keyOf } from './keys.ts';
import { hasOwnIds } from './layout.ts';
import { hintsAfterMerge } from './merge-layout.ts';
import type { Parcel } from './parcels.ts';
import { changedMeanwhile, culpritIn, duplicateKey, refusalError } from './refusals.ts';
import type { Run } from './run.ts';
import { overlaid, type Shape, shapeOf, withFieldsAsText } from './shape.ts';
import type { MergeTarget } from './target.ts';

/** What makes a merge all or nothing: a transaction, or a journal. */
export interface Protection {
  readonly session?: ClientSession;
  /** Called before each step is made. */
  announce(collection: CollectionInfo, step: readonly Change[]): Promise<void>;
}

/** An incoming document, with the row that it came from. */
interface Incoming extends Change {
  readonly after: Buffer;
}

type Match = readonly [row: Incoming, stored: Buffer];

/** A document's length, and a first element that is an ObjectId named `_id`. */
const GENERATED_ID_END = 21;

function textFieldsOf({ fields }: Hints): string {
  return JSON.stringify(fields.filter(({ isText }) => isText).map(({ name }) => name));
}

/** Spares the rows that have not changed, which are usually most, from being taken apart. */
function equalButForId(incoming: Buffer, stored: Buffer): boolean {
  return (
    stored.length === incoming.length &&
    stored[4] === incoming[4] &&
    stored.compare(incoming, GENERATED_ID_END, undefined, GENERATED_ID_END) === 0
  );
}

/** Appends or upserts the staged documents of one collection. */
export class Merge {
  readonly target: MergeTarget;
  readonly #server: Server;
  readonly #run: Run;
  readonly #stage: CollectionStage;
  readonly #paths: KeyPaths;
  readonly #shape: Shape;
  readonly #keys: KeySet;
  readonly #retained: KeySet;

  constructor(server: Server, run: Run, target: MergeTarget, stage: CollectionStage) {
    const { key, stored } = target.layout;
    this.#server = server;
    this.#run = run;
    this.target = target;
    this.#stage = stage;
    const keyFields = key.flatMap((name) => stored.filter(({ field }) => field.name === name));
    this.#paths = String(key) === '_id' ? ID_PATHS : keyFields.map(({ path }) => path);
    this.#shape = shapeOf(stored);
    this.#keys = new KeySet(server, run.temporaryName(), this.#paths);
    this.#retained = new KeySet(server, run.temporaryName(), this.#paths);
  }

  get byteCount(): number {
    return this.#stage.parcels.byteCount;
  }

  /** Refuses a key that comes twice. It touches nothing but temporary collections. */
  async gatherKeys(signal: AbortSignal): Promise<void> {
    if (this.#paths.length === 0) return;
    const { parcels, retained } = this.#stage;
    for (const parcel of parcels) {
      throwIfAborted(signal);
      const repeated = await this.#keys.add(parcel);
      if (repeated !== undefined)
        throw duplicateKey(this.target.name, culpritIn(parcel, repeated), this.#paths, parcels);
    }
    for (const parcel of retained) {
      throwIfAborted(signal);
      await this.#retained.add(parcel);
    }
  }

  /** Makes the changes. After a transaction that came to nothing, it can be called again. */
  async apply(protection: Protection): Promise<void> {
    const hints = await this.#currentHints();
    await this.#turnToText(protection);
    // First, so that a new row can take a unique value from one that is gone.
    if (this.target.request.deleteMissing) await this.#deleteMissing(protection);
    for (const parcel of this.#stage.parcels) await this.#add(parcel, protection);
    await this.#updateHints(hints, protection);
  }

  /** Fails if the documents were encoded for a collection that is no longer like that. */
  async #currentHints(): Promise<Hints> {
    const { name, existing } = this.target;
    const info = await collectionInfo(this.#server, name);
    if (!isSameCollection(info, existing.info.uuid)) throw changedMeanwhile('dropped or replaced it');
    const hints = await hintsFor(this.#server, info);
    if (textFieldsOf(hints) !== textFieldsOf(existing.hints)) throw changedMeanwhile('turned a field to text');
    return hints;
  }

  async #turnToText(protection: Protection): Promise<void> {
    const shape = shapeOf(this.#stage.parcels.turnedToText);
    if (shape.size === 0) return;
    for await (const documents of this.#scan([], protection)) {
      if (shape.has('_id')) {
        const reason = "It would have to become text, but MongoDB can't change an _id.";
        throw new DataError('BAD_VALUE', reason, { field: '_id', hint: 'Use --mode replace.' });
      }
      const changes = documents.flatMap((before) => {
        const after = withFieldsAsText(before, shape);
        return after.equals(before) ? [] : { before, after };
      });
      await this.#make(changes, protection);
    }
  }

  async #deleteMissing(protection: Protection): Promise<void> {
    const projection = new Map(this.#paths.map(([name]) => [name, 1]));
    for await (const keys of this.#scan([{ $project: projection }], protection)) {
      const missing = await this.#retained.without(await this.#keys.without(keys));
      for await (const documents of this.#find(missing, ID_PATHS, protection)) {
        const deletions = documents.map((before) => ({ before }));
        await this.#make(deletions, protection);
      }
    }
  }

  async #add(parcel: Parcel, protection: Protection): Promise<void> {
    const { bytes, origin, positions } = parcel;
    let rows = splitDocuments(bytes).map(
      (after, index): Incoming => ({ after, place: placeOf(origin, positions[index]) }),
    );
    if (this.target.request.mode === 'upsert') rows = await this.#update(rows, parcel, protection);
    else if (this.#paths.length > 0) await this.#refuseTaken(rows, this.#paths, protection);
    // The server would refuse these too, but an undo would then delete the document that was there first.
    if (!parcel.hasNewIds && this.#paths !== ID_PATHS) await this.#refuseTaken(rows, ID_PATHS, protection);
    await this.#make(rows, protection);
  }

  /** Changes the documents that have these rows' keys, and gives the rows that none has. */
  async #update(rows: readonly Incoming[], { isWhole }: Parcel, protection: Protection): Promise<Incoming[]> {
    const matched = new Set<Incoming>();
    for await (const matches of this.#match(rows, this.#paths, protection)) {
      const changes: Change[] = [];
      for (const [row, before] of matches) {
        if (matched.has(row)) {
          const reason = `Several documents in ${quote(this.target.name)} have the key ${describeKey(before, this.#paths)}.`;
          throw new DataError('CONSTRAINT_VIOLATED', reason, row.place);
        }
        matched.add(row);
        if (!hasOwnIds(this.target.layout) && equalButForId(row.after, before)) continue;
        // The same document from another collection: a field that it has lost there must go here too.
        const after = isWhole && this.#paths === ID_PATHS ? row.after : overlaid(before, row.after, this.#shape);
        if (after.equals(before)) continue;
        if (keyOf(after, ID_PATHS) !== keyOf(before, ID_PATHS)) {
          const reason = `The document with the key ${describeKey(before, this.#paths)} has another _id, which MongoDB can't change.`;
          throw new DataError('CONSTRAINT_VIOLATED', reason, { ...row.place, hint: 'Leave _id out with --select.' });
        }
        changes.push({ before, after, place: row.place });
      }
      await this.#make(changes, protection);
    }
    return rows.filter((row) => !matched.has(row));
  }

  async #refuseTaken(rows: readonly Incoming[], paths: KeyPaths, protection: Protection): Promise<void> {
    for await (const matches of this.#match(rows, paths, protection)) {
      if (matches.length === 0) continue;
      const [[{ after, place }]] = matches;
      throw duplicateKey(this.target.name, { document: after, place }, paths, this.#stage.parcels);
    }
  }

  /** Pairs rows with the stored documents that have exactly their keys. */
  async *#match(rows: readonly Incoming[], paths: KeyPaths, protection: Protection): AsyncGenerator<Match[]> {
    const byKey = new Map(rows.map((row) => [keyOf(row.after, paths), row]));
    const documents = rows.map(({ after }) => after);
    for await (const found of this.#find(documents, paths, protection)) {
      yield found.flatMap((stored): Match[] => {
        const row = byKey.get(keyOf(stored, paths));
        if (row || paths !== ID_PATHS) return row ? [[row, stored]] : [];
        const reason = `A row's _id is not ${describeKey(stored, paths).slice('_id = '.length)}, but ${quote(this.target.name)} takes it for the same.`;
        throw new DataError('CONSTRAINT_VIOLATED', reason, { hint: 'Its collation may ignore case or accents.' });
      });
    }
  }

  async *#find(documents: readonly Buffer[], paths: KeyPaths, protection: Protection): AsyncGenerator<Buffer[]> {
    for (const filter of filtersFor(documents, paths)) yield* this.#scan([{ $match: filter }], protection);
  }

  #scan(pipeline: readonly Document[], { session }: Protection): AsyncGenerator<Buffer[]> {
    return scanCurrent(this.#server, this.target.name, pipeline, session);
  }

  /** The entry is a document like any other, so it is committed or undone with the rest. */
  async #updateHints(hints: Hints, protection: Protection): Promise<void> {
    const { layout, existing } = this.target;
    const uuid = existing.info.uuid as UUID;
    const after = Buffer.from(BSON.serialize(catalogEntry(uuid, hintsAfterMerge(layout, hints, existing.isEmpty))));
    let before: Buffer | undefined;
    for await ([before] of scanCurrent(this.#server, CATALOG, [{ $match: { _id: uuid } }], protection.session));
    if (before?.equals(after)) return;
    await this.#make([{ before, after }], protection, (await collectionInfo(this.#server, CATALOG)) as CollectionInfo);
  }

  async #make(
    changes: readonly Change[],
    protection: Protection,
    collection = this.target.existing.info,
  ): Promise<void> {
    const settings = { session: protection.session, comment: this.#run.id };
    for (const step of stepsOf(changes)) {
      await protection.announce(collection, step);
      const { count, refusals } = await applyStep(this.#server, collection.name, step, settings);
      if (refusals.length > 0) {
        const { before, after = before, place } = step[refusals[0].index];
        throw refusalError(collection.name, refusals[0], { document: after as Buffer, place }, this.#stage.parcels);
      }
      if (count < step.length) throw changedMeanwhile('changed one of the same documents');
    }
  }
}
