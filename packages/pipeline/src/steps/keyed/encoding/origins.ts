import type { Origin } from '@decant/core';

/** Numbers the origins of a table's batches, so that a row can carry its own. */
export class Origins {
  readonly #ids = new Map<string, number>();
  readonly #origins: Origin[] = [];

  idOf(origin: Origin): number {
    const name = JSON.stringify(origin);
    const id = this.#ids.get(name) ?? this.#origins.push(origin) - 1;
    this.#ids.set(name, id);
    return id;
  }

  at(id: number): Origin {
    return this.#origins[id];
  }
}
