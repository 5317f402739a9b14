import { unlessAborted } from '@decant/core';

interface Claim {
  readonly size: number;
  grant(): void;
}

/** Shares out a capacity in the order of asking. A claim larger than the whole goes alone. */
export class Slots {
  readonly #capacity: number;
  readonly #waiting = new Set<Claim>();
  readonly #held = new Set<Claim>();
  #used = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get isIdle(): boolean {
    return this.#held.size === 0;
  }

  /** Gives the function that frees what was taken. Rejects if the signal fires first. */
  async take(size: number, signal: AbortSignal): Promise<() => void> {
    const claim: Claim = { size, grant: () => {} };
    const granted = new Promise<void>((grant) => Object.assign(claim, { grant }));
    const free = (): void => {
      this.#waiting.delete(claim);
      if (this.#held.delete(claim)) this.#used -= size;
      this.#grant();
    };
    this.#waiting.add(claim);
    this.#grant();
    try {
      await unlessAborted(granted, signal);
      return free;
    } catch (error) {
      free();
      throw error;
    }
  }

  #grant(): void {
    for (const claim of this.#waiting) {
      if (this.#used > 0 && this.#used + claim.size > this.#capacity) return;
      this.#waiting.delete(claim);
      this.#held.add(claim);
      this.#used += claim.size;
      claim.grant();
    }
  }
}
