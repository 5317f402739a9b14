export interface MomentsState {
  readonly count: number;
  readonly sum: number;
  readonly remainder: number;
  readonly squares: number;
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
    return Number.isFinite(this.#sum) ? this.#sum + this.#remainder : this.#sum;
  }

  /** Of a sample, as SQL's `stddev` is. */
  get deviation(): number | null {
    return this.count > 1 ? Math.sqrt(this.#squares / (this.count - 1)) : null;
  }

  /** Leaves out NaN. */
  addRun(values: Float64Array, length: number): void {
    const run = new Moments();
    for (let index = 0; index < length; index++) {
      if (Number.isNaN(values[index])) continue;
      run.count++;
      run.#addToSum(values[index]);
    }
    const mean = run.sum / run.count;
    let squares = 0;
    for (let index = 0; index < length; index++) {
      if (!Number.isNaN(values[index])) squares += (values[index] - mean) * (values[index] - mean);
    }
    run.#squares = squares;
    this.merge(run.state());
  }

  state(): MomentsState {
    return { count: this.count, sum: this.#sum, remainder: this.#remainder, squares: this.#squares };
  }

  merge(other: MomentsState): void {
    if (other.count === 0) return;
    const gap = this.count === 0 ? 0 : (other.sum + other.remainder) / other.count - this.sum / this.count;
    this.#squares += other.squares + (gap * gap * this.count * other.count) / (this.count + other.count);
    this.count += other.count;
    this.#addToSum(other.sum);
    this.#remainder += other.remainder;
  }

  #addToSum(value: number): void {
    const sum = this.#sum + value;
    const taken = sum - this.#sum;
    this.#remainder += this.#sum - (sum - taken) + (value - taken);
    this.#sum = sum;
  }
}
