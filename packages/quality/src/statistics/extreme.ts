import { Sightings, type TextBuffer } from '@decant/core';
import { compareBytes } from '../compare-bytes.ts';
import type { Run } from '../sketches/run.ts';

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
    { length, starts, ends, rows }: Run,
    text: TextBuffer,
    positions: ArrayLike<number>,
  ): void {
    // Where the extreme is common, as 0 often is, comparing bytes saves making a string of each.
    let last = -1;
    let isExtreme = false;
    for (let at = 0; at < length; at++) {
      if (points[at] !== point) continue;
      if (last < 0 || compareBytes(text.bytes, starts[at], ends[at], text.bytes, starts[last], ends[last]) !== 0)
        isExtreme = this.#offer(point, text.decode(starts[at], ends[at]));
      last = at;
      if (isExtreme) this.seen.add(positions[rows[at]]);
    }
  }

  /** Takes a value, and says whether it is now the extreme. The caller then adds to `seen`. */
  #offer(approximate: number, text: string): boolean {
    if (text === this.text) return true;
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
