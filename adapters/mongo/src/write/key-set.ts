import { RunError } from '@decant/core';
import { documentOf, rawString } from '../bson/build.ts';
import { splitDocuments, stringAt, valueAt } from '../bson/elements.ts';
import { CODE } from '../server/errors.ts';
import type { Server } from '../server/server.ts';
import { scanCurrent, write } from '../server/wire.ts';
import { type KeyPaths, keyOf } from './keys.ts';
import type { Parcel } from './parcels.ts';

/** Keys, in a temporary collection so that memory stays flat. */
export class KeySet {
  readonly #server: Server;
  readonly #name: string;
  readonly #paths: KeyPaths;

  constructor(server: Server, name: string, paths: KeyPaths) {
    this.#server = server;
    this.#name = name;
    this.#paths = paths;
  }

  /** Adds every key, and gives the index of the first document whose key was there already. */
  async add({ bytes }: Parcel): Promise<number | undefined> {
    const entries = splitDocuments(bytes).map((document) =>
      documentOf([['_id', rawString(keyOf(document, this.#paths))]]),
    );
    const { refusals } = await write(this.#server, 'insert', this.#name, Buffer.concat(entries), { ordered: false });
    const failure = refusals.find(({ code }) => code !== CODE.duplicateKey);
    if (failure) throw new RunError('STORE_FAILED', failure.errmsg);
    return refusals[0]?.index;
  }

  /** The documents whose keys are not in the set. */
  async without(documents: readonly Buffer[]): Promise<Buffer[]> {
    const keys = documents.map((document) => keyOf(document, this.#paths));
    const present = new Set<string>();
    for await (const found of scanCurrent(this.#server, this.#name, [{ $match: { _id: { $in: keys } } }])) {
      for (const entry of found) present.add(stringAt(valueAt(entry, ['_id'])?.bytes as Buffer, 0));
    }
    return documents.filter((_, index) => !present.has(keys[index]));
  }
}
