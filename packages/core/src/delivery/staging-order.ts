import { unlessAborted } from '../abort.ts';
import type { Load } from './load.ts';

/** Has the datasets of one store staged in the order of the flows, whichever is ready first: sheets keep that order. */
export class StagingOrder {
  readonly #signal: AbortSignal | undefined;
  readonly #places = new Map<Load, { before: Promise<void> | undefined; letNext: () => void }>();

  constructor(loads: readonly Load[], signal: AbortSignal | undefined) {
    this.#signal = signal;
    const lastIn = new Map<string, Promise<void>>();
    for (const load of loads) {
      const before = lastIn.get(load.identity);
      lastIn.set(load.identity, new Promise((letNext) => this.#places.set(load, { before, letNext })));
    }
  }

  async inTurn(load: Load, stage: () => Promise<void>): Promise<void> {
    const { before, letNext } = this.#places.get(load) ?? {};
    if (before) await unlessAborted(before, this.#signal);
    await stage();
    letNext?.();
  }
}
