import { firstWhere } from '../first-where.ts';
import { orderOf } from './order.ts';

function runningTotals(counts: Float64Array, order: Int32Array): Float64Array {
  const totals = new Float64Array(order.length);
  for (let at = 0, total = 0; at < order.length; at++) {
    total += counts[order[at]];
    totals[at] = total;
  }
  return totals;
}

/** Numbers in order, each with how many values it stands for. It is good only until the next one is made. */
export class Distribution {
  readonly #values: Float64Array;
  readonly #order: Int32Array;
  /** How many values lie at or below each, in order. Left out where each stands for an equal share. */
  readonly #cumulative: Float64Array | undefined;
  readonly #count: number;

  /** `values` stand for `count` values: each for as many as `counts` says, or else for an equal share. */
  constructor(values: Float64Array, count: number, counts?: Float64Array) {
    this.#values = values;
    this.#order = orderOf(values);
    this.#count = count;
    this.#cumulative = counts && runningTotals(counts, this.#order);
  }

  /** Between two values, it lies in proportion, as in SQL's `percentile_cont`. */
  quantile(share: number): number {
    const rank = share * (this.#count - 1);
    const [lower, upper] = [this.#valueAt(Math.floor(rank)), this.#valueAt(Math.ceil(rank))];
    return lower === upper ? lower : lower * (Math.ceil(rank) - rank) + upper * (rank - Math.floor(rank));
  }

  countBelow(limit: number): number {
    return this.#countOfFirst(firstWhere(this.#order.length, (index) => this.#values[this.#order[index]] >= limit));
  }

  countAbove(limit: number): number {
    return (
      this.#count -
      this.#countOfFirst(firstWhere(this.#order.length, (index) => this.#values[this.#order[index]] > limit))
    );
  }

  #valueAt(rank: number): number {
    return this.#values[this.#order[firstWhere(this.#order.length, (index) => this.#countOfFirst(index + 1) > rank)]];
  }

  #countOfFirst(length: number): number {
    if (length === 0) return 0;
    return this.#cumulative?.[length - 1] ?? Math.round((length * this.#count) / this.#values.length);
  }
}
