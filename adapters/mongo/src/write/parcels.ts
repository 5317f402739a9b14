import { deserialize, serialize } from 'node:v8';
import { type Origin, Spool } from '@decant/core';
import { splitDocuments } from '../bson/elements.ts';
import { shapeOf, withFieldsAsText } from './shape.ts';
import type { StoredField } from './stored-field.ts';

/** Documents end to end, few enough for one message, with where each came from. */
export interface Parcel {
  readonly bytes: Buffer;
  readonly positions: readonly number[];
  readonly origin: Origin;
  /** They are another collection's documents, with no field left out. */
  readonly isWhole: boolean;
  /** Their ids were made for them, so no stored document has one. */
  readonly hasNewIds: boolean;
}

/** Keeps a load's documents on disk, to be written later or again, and to find the rows that an error is about. */
export class Parcels {
  /** The fields that became text during the load, in that order. */
  readonly turnedToText: StoredField[] = [];
  byteCount = 0;
  readonly #spool = new Spool();

  add({ bytes, ...label }: Parcel): void {
    this.#spool.add(serialize([label, this.turnedToText.length]));
    this.#spool.add(bytes);
    this.byteCount += bytes.length;
  }

  /** Gives them as they would be encoded now. */
  *[Symbol.iterator](): Generator<Parcel> {
    const next = this.#spool.reader();
    for (let head = next(); head; head = next()) {
      const [label, textCount]: [Omit<Parcel, 'bytes'>, number] = deserialize(head);
      const late = shapeOf(this.turnedToText.slice(textCount));
      let bytes = next() as Buffer;
      if (late.size > 0)
        bytes = Buffer.concat(splitDocuments(bytes).map((document) => withFieldsAsText(document, late)));
      yield { ...label, bytes };
    }
  }

  close(): void {
    this.#spool.close();
  }
}
