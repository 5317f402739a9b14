import type { Batch, Origin } from '@decant/core';

/** The origin for a batch whose rows may come from anywhere, and what to add to each origin's positions in it. */
export interface MixedOrigin {
  readonly origin: Origin;
  readonly offsets: readonly number[];
}

/** Numbers the origins of a table's batches, so that a row can carry its own. */
export class Origins {
  readonly #ids = new Map<string, number>();
  readonly #origins: Origin[] = [];
  readonly #lastPositions: number[] = [];

  /** Gives the number of the batch's origin. */
  add({ origin, positions }: Batch): number {
    const name = `${origin.unit} ${origin.dataset}`;
    const id = this.#ids.get(name) ?? this.#origins.push(origin) - 1;
    this.#ids.set(name, id);
    let last = this.#lastPositions[id] ?? 0;
    for (let row = 0; row < positions.length; row++) last = Math.max(last, positions[row]);
    this.#lastPositions[id] = last;
    return id;
  }

  at(id: number): Origin {
    return this.#origins[id];
  }

  mixed(): MixedOrigin {
    const [first, ...others] = this.#origins;
    const offsets = [0];
    if (others.length === 0) return { origin: first, offsets };
    for (const [id, last] of this.#lastPositions.entries()) offsets.push(offsets[id] + last);
    const parts = this.#origins.map((origin, id) => ({ origin, after: offsets[id] }));
    return {
      origin: { unit: first.unit, dataset: `${first.dataset ?? 'a table'} and ${others.length} more`, parts },
      offsets,
    };
  }
}
