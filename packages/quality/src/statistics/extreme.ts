import { Sightings, type TextColumn } from '@decant/core';

export type ExtremeState = Pick<Extreme, 'approximate' | 'text' | 'seen'>;

/** The least or the greatest value so far, and where it occurs. */
export class Extreme {
  /** Near enough to rule out most values without making a string of them. */
  approximate: number;
  text: string | undefined;
  seen = new Sightings();
  readonly #sign: 1 | -1;
  readonly #compare: (a: string, b: string) => number;

  constructor(end: 'least' | 'greatest', compare: (a: string, b: string) => number) {
    this.#sign = end === 'least' ? -1 : 1;
    this.#compare = compare;
    this.approximate = -this.#sign * Number.POSITIVE_INFINITY;
  }

  /** Takes the cells that lie at `point`. Values that differ in their last digits may share one. */
  offerCells(
    point: number,
    points: Float64Array,
    { text, bounds, first, step, length }: TextColumn,
    positions: ArrayLike<number>,
  ): void {
    for (let row = 0; row < length; row++) {
      if (points[row] !== point) continue;
      const cell = text.decode(bounds[first + row * step], bounds[first + row * step + 1]);
      if (cell === this.text || this.#offer(point, cell)) this.seen.add(positions[row]);
    }
  }

  /** Takes a value, and says whether it is now the extreme. The caller then adds to `seen`. */
  #offer(approximate: number, text: string): boolean {
    const isNear = approximate === this.approximate && this.text !== undefined;
    const order = this.#sign * (isNear ? this.#compare(text, this.text ?? '') : approximate - this.approximate);
    if (order > 0) {
      this.approximate = approximate;
      this.text = text;
      this.seen = new Sightings();
    }
    return order >= 0;
  }

  state(): ExtremeState {
    return { approximate: this.approximate, text: this.text, seen: this.seen };
  }

  merge(other: ExtremeState): void {
    if (other.text !== undefined && this.#offer(other.approximate, other.text)) this.seen.merge(other.seen);
  }
}
