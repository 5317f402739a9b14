import { firstWhere } from '../first-where.ts';

/** They take 24 bytes each. */
const MOST_STRETCHES = 250_000;

/**
 * Whole-number keys that arrive in rising order, as most ids do. A stretch of them that counts up in step with its
 * positions is held as its two ends, so millions can fit in a few megabytes.
 */
export class RisingKeys {
  readonly #firsts: number[] = [];
  readonly #lasts: number[] = [];
  /** Of the first key of each stretch. */
  readonly #positions: number[] = [];

  /** Takes a key if it is the greatest so far and there is room. Once it has refused a key, it always will. */
  append(key: number, position: number): boolean {
    const at = this.#lasts.length - 1;
    if (at + 1 === MOST_STRETCHES || (at >= 0 && key <= this.#lasts[at])) return false;
    if (at >= 0 && key === this.#lasts[at] + 1 && position === this.#positionIn(at, key)) this.#lasts[at] = key;
    else {
      this.#firsts.push(key);
      this.#lasts.push(key);
      this.#positions.push(position);
    }
    return true;
  }

  positionOf(key: number): number | undefined {
    const at = firstWhere(this.#lasts.length, (index) => this.#lasts[index] >= key);
    return at < this.#lasts.length && this.#firsts[at] <= key ? this.#positionIn(at, key) : undefined;
  }

  *keys(): Generator<number> {
    for (const [at, first] of this.#firsts.entries()) for (let key = first; key <= this.#lasts[at]; key++) yield key;
  }

  #positionIn(stretch: number, key: number): number {
    return this.#positions[stretch] + (key - this.#firsts[stretch]);
  }
}
