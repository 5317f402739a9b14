import type { JsonObject, Partition } from '@decant/core';
import type { TextSource } from './text-source.ts';

const PARTITION_BYTES = 4 << 20;

/** Places between rows at which a reading of a text can start, a few megabytes apart. */
export class Boundaries<Place extends JsonObject & { start: number }> {
  readonly #places: Place[];
  readonly #canSeek: boolean;

  constructor(text: TextSource, first: Place) {
    this.#places = [first];
    // Text in another encoding can be read only from its start.
    this.#canSeek = text.encoding === 'utf-8';
  }

  offer(place: Place): void {
    const last = this.#places[this.#places.length - 1];
    if (this.#canSeek && place.start >= last.start + PARTITION_BYTES) this.#places.push(place);
  }

  partitions(): Partition[] {
    return this.#places.map((place, index, all) => ({
      ...place,
      ...(all[index + 1] && { end: all[index + 1].start }),
    }));
  }
}
