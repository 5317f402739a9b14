export interface MomentsState {
  readonly count: number;
  readonly sum: number;
  readonly remainder: number;
  readonly squares: number;
}

/** What `a + b` loses (Knuth's two-sum). */
function roundingError(a: number, b: number): number {
  const sum = a + b;
  const taken = sum - a;
  return a - (sum - taken) + (b - taken);
}

function total(sum: number, remainder: number): number {
  return Number.isFinite(sum) ? sum + remainder : sum;
}

/** Count, sum and spread of doubles, taken a run at a time so that rounding errors don't pile up. */
export class Moments {
  count = 0;
  #sum = 0;
  /** What rounding has left out of the sum. */
  #remainder = 0;
  /** The sum of squared distances from the mean. */
  #squares = 0;

  get sum(): number {
    return total(this.#sum, this.#remainder);
  }

  /** Of a sample, as SQL's `stddev` is. */
  get deviation(): number | null {
    return this.count > 1 ? Math.sqrt(this.#squares / (this.count - 1)) : null;
  }

  addRun(values: Float64Array, count: number): void {
    let sum = 0;
    let remainder = 0;
    for (let index = 0; index < count; index++) {
      remainder += roundingError(sum, values[index]);
      sum += values[index];
    }
    const mean = total(sum, remainder) / count;
    let squares = 0;
    for (let index = 0; index < count; index++) squares += (values[index] - mean) * (values[index] - mean);
    this.merge({ count, sum, remainder, squares });
  }

  state(): MomentsState {
    return { count: this.count, sum: this.#sum, remainder: this.#remainder, squares: this.#squares };
  }

  merge(other: MomentsState): void {
    if (other.count === 0) return;
    const gap = this.count === 0 ? 0 : total(other.sum, other.remainder) / other.count - this.sum / this.count;
    this.#squares += other.squares + (gap * gap * this.count * other.count) / (this.count + other.count);
    this.count += other.count;
    this.#remainder += roundingError(this.#sum, other.sum) + other.remainder;
    this.#sum += other.sum;
  }
}
