/** Steep, because memory costs nothing until it is touched, while outgrown arrays linger. */
const GROWTH = 16;

export interface SampleState {
  readonly stride: number;
  readonly values: Float64Array;
  readonly cursor: readonly [toSkip: number, afterPick: number, random: number];
}

/** Keeps all the numbers that it is given while they fit, and from then on an even, random sample of them. */
export class Sample {
  /** How many numbers each kept one stands for. */
  stride = 1;
  readonly #capacity: number;
  #values = new Float64Array(48);
  #size = 0;
  #toSkip = 0;
  /** How many of the current stride come after the one that is picked. */
  #afterPick = 0;
  /** Seeded, so that the same input gives the same figures. */
  #random = 0x6d2b79f5;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get values(): Float64Array {
    return this.#values.subarray(0, this.#size);
  }

  addRun(values: Float64Array, count: number): void {
    let at = this.#toSkip;
    while (at < count) {
      this.#keep(values[at]);
      const pick = this.stride === 1 ? 0 : this.#below(this.stride);
      at += this.#afterPick + pick + 1;
      this.#afterPick = this.stride - 1 - pick;
    }
    this.#toSkip = at - count;
  }

  state(): SampleState {
    return { stride: this.stride, values: this.values.slice(), cursor: [this.#toSkip, this.#afterPick, this.#random] };
  }

  /** An empty sample becomes the other, and goes on to pick just what that would have. */
  merge(other: SampleState): void {
    if (this.#size === 0) {
      this.stride = other.stride;
      for (const value of other.values) this.#keep(value);
      [this.#toSkip, this.#afterPick, this.#random] = other.cursor;
      return;
    }
    while (this.stride < other.stride) this.#halve();
    for (let at = 0; at < other.values.length; ) {
      const step = this.stride / other.stride;
      const pick = at + this.#below(step);
      if (pick < other.values.length) this.#keep(other.values[pick]);
      at += step;
    }
  }

  #keep(value: number): void {
    if (this.#size === this.#values.length) {
      const larger = new Float64Array(Math.min(this.#size * GROWTH, this.#capacity + 1));
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.#size++] = value;
    if (this.#size > this.#capacity) this.#halve();
  }

  #halve(): void {
    let size = 0;
    for (let at = 0; at < this.#size; at += 2) {
      const pick = at + this.#below(2);
      if (pick < this.#size) this.#values[size++] = this.#values[pick];
    }
    this.#size = size;
    this.stride *= 2;
  }

  #below(limit: number): number {
    this.#random = (Math.imul(this.#random, 1664525) + 1013904223) | 0;
    return Math.floor(((this.#random >>> 0) / 2 ** 32) * limit);
  }
}
