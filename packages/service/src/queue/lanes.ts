import type { JobKind } from './job.ts';
import { Slots } from './slots.ts';

/** How many sites can be slow before they hold up the rest. */
const MOST_SITES = 8;

/** Whose turn it is. Each kind has its own turns, so that a long pipeline holds up no upload, and so has each site. */
export class Lanes {
  readonly #concurrency: number;
  readonly #lanes = new Map<string, Slots>();

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
  }

  /** Gives the function that ends the turn. Rejects if the signal fires first. */
  async enter(kind: JobKind, payload: unknown, signal: AbortSignal): Promise<() => void> {
    if (!kind.siteOf) return this.#enter(kind.name, this.#concurrency, signal);
    const leaveSite = await this.#enter(`${kind.name} ${kind.siteOf(payload)}`, this.#concurrency, signal);
    try {
      const leaveKind = await this.#enter(kind.name, MOST_SITES * this.#concurrency, signal);
      return () => {
        leaveKind();
        leaveSite();
      };
    } catch (error) {
      leaveSite();
      throw error;
    }
  }

  async #enter(name: string, width: number, signal: AbortSignal): Promise<() => void> {
    const lane = this.#lanes.get(name) ?? new Slots(width);
    this.#lanes.set(name, lane);
    const free = await lane.take(1, signal);
    return () => {
      free();
      if (lane.isIdle) this.#lanes.delete(name);
    };
  }
}
