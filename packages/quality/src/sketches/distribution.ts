/** Numbers in order, each with how many values it stands for. */
export class Distribution {
  readonly #values: ArrayLike<number>;
  /** How many values lie at or below each. Left out where each stands for an equal share. */
  readonly #cumulative: readonly number[] | undefined;
  readonly #count: number;

  private constructor(values: ArrayLike<number>, count: number, cumulative?: readonly number[]) {
    this.#values = values;
    this.#count = count;
    this.#cumulative = cumulative;
  }

  /** `sorted` is all of `count` values, or a sample of them. */
  static ofSample(sorted: Float64Array, count: number): Distribution {
    return new Distribution(sorted, count);
  }

  static ofCounts(counts: [value: number, count: number][]): Distribution {
    let total = 0;
    const cumulative = counts
      .sort(([a], [b]) => a - b)
      .map(([, count]) => {
        total += count;
        return total;
      });
    return new Distribution(
      counts.map(([value]) => value),
      total,
      cumulative,
    );
  }

  /** Between two values, it lies in proportion, as in SQL's `percentile_cont`. */
  quantile(share: number): number {
    const rank = share * (this.#count - 1);
    const [lower, upper] = [this.#valueAt(Math.floor(rank)), this.#valueAt(Math.ceil(rank))];
    return lower === upper ? lower : lower * (Math.ceil(rank) - rank) + upper * (rank - Math.floor(rank));
  }

  countBelow(limit: number): number {
    return this.#countOfFirst(this.#firstWhere((index) => this.#values[index] >= limit));
  }

  countAbove(limit: number): number {
    return this.#count - this.#countOfFirst(this.#firstWhere((index) => this.#values[index] > limit));
  }

  #valueAt(rank: number): number {
    return this.#values[this.#firstWhere((index) => this.#countOfFirst(index + 1) > rank)];
  }

  #countOfFirst(length: number): number {
    if (length === 0) return 0;
    return this.#cumulative?.[length - 1] ?? Math.round((length * this.#count) / this.#values.length);
  }

  #firstWhere(holds: (index: number) => boolean): number {
    let [low, high] = [0, this.#values.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
