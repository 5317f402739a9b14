import type { TextBuffer, Value } from '@decant/core';
import { Distribution } from '../sketches/distribution.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { RUN_LENGTH, type Run } from '../sketches/run.ts';
import { Sample, type SampleState } from '../sketches/sample.ts';
import { Extreme, type ExtremeState } from './extreme.ts';
import type { Bin, Outliers, Quantiles, RangeSummary } from './summary.ts';

/** How the values of some type lie on a line of numbers. */
export interface Axis {
  /** Orders plain texts exactly. */
  compare(a: string, b: string): number;
  /** NaN for a value that has no place on the line. */
  pointOf(text: TextBuffer, start: number, end: number): number;
  valueOfText(text: string): Value;
  valueAt(point: number): Value;
  /** The edges of about twenty bins that cover a range. */
  binEdges(least: number, greatest: number): number[];
}

export interface RangeState {
  readonly count: number;
  readonly least: ExtremeState;
  readonly greatest: ExtremeState;
  readonly sample: SampleState;
}

const SHARES = { p01: 0.01, p05: 0.05, p25: 0.25, p50: 0.5, p75: 0.75, p95: 0.95, p99: 0.99 };
const FENCE_RANGES = 3;

/** Where the values of the current run lie on their line. */
export const points = new Float64Array(RUN_LENGTH);

/** The extremes and the spread of numbers, or of times. */
export class Range {
  count = 0;
  readonly #axis: Axis;
  readonly #least: Extreme;
  readonly #greatest: Extreme;
  readonly #sample: Sample;

  constructor(axis: Axis, sampleSize: number) {
    this.#axis = axis;
    this.#least = new Extreme('least', axis.compare);
    this.#greatest = new Extreme('greatest', axis.compare);
    this.#sample = new Sample(sampleSize);
  }

  /** Takes a run whose values lie at `points`. */
  add(run: Run, text: TextBuffer, positions: ArrayLike<number>): void {
    const { length } = run;
    let least = Number.POSITIVE_INFINITY;
    let greatest = Number.NEGATIVE_INFINITY;
    for (let at = 0; at < length; at++) {
      if (points[at] < least) least = points[at];
      if (points[at] > greatest) greatest = points[at];
    }
    this.count += length;
    this.#sample.addRun(points, length);
    if (least <= this.#least.approximate) this.#least.offerCells(least, points, run, text, positions);
    if (greatest >= this.#greatest.approximate) this.#greatest.offerCells(greatest, points, run, text, positions);
  }

  state(): RangeState {
    return {
      count: this.count,
      least: this.#least.state(),
      greatest: this.#greatest.state(),
      sample: this.#sample.state(),
    };
  }

  merge(other: RangeState): void {
    this.count += other.count;
    this.#least.merge(other.least);
    this.#greatest.merge(other.greatest);
    this.#sample.merge(other.sample);
  }

  /** `tag` marks its values among the field's frequencies. */
  summary(frequencies: Frequencies, tag: number): RangeSummary {
    const [least, greatest] = [this.#least, this.#greatest];
    if (least.text === undefined || greatest.text === undefined) return { min: null, max: null };
    const isSampled = this.#sample.stride > 1;
    const counted = isSampled && frequencies.isExact ? this.#countedDistribution(frequencies, tag) : undefined;
    const distribution = counted ?? new Distribution(this.#sample.values, this.count);
    const quantiles = Object.entries(SHARES).map(([name, share]) => [
      name,
      this.#axis.valueAt(distribution.quantile(share)),
    ]);
    return {
      min: this.#axis.valueOfText(least.text),
      max: this.#axis.valueOfText(greatest.text),
      atMin: least.seen.occurrences,
      atMax: greatest.seen.occurrences,
      quantiles: Object.fromEntries(quantiles) as Quantiles,
      histogram: this.#histogram(distribution),
      outliers: this.#outliers(distribution),
      quantilesExact: !isSampled || counted !== undefined,
    };
  }

  #countedDistribution({ table }: Frequencies, tag: number): Distribution | undefined {
    const { text, size } = table;
    const values = new Float64Array(size);
    const counts = new Float64Array(size);
    let length = 0;
    for (let entry = 0; entry < size; entry++) {
      if (table.tagOf(entry) !== tag) continue;
      if (table.isCut(entry)) return undefined;
      values[length] = this.#axis.pointOf(text, table.startOf(entry), table.endOf(entry));
      if (!Number.isNaN(values[length])) counts[length++] = table.countOf(entry);
    }
    return new Distribution(values.subarray(0, length), this.count, counts);
  }

  #fences(distribution: Distribution): [number, number] {
    const [lower, upper] = [distribution.quantile(0.25), distribution.quantile(0.75)];
    const reach = upper > lower ? (upper - lower) * FENCE_RANGES : Number.POSITIVE_INFINITY;
    return [Math.max(lower - reach, this.#least.approximate), Math.min(upper + reach, this.#greatest.approximate)];
  }

  #outliers(distribution: Distribution): Outliers {
    const [low, high] = this.#fences(distribution);
    // A sample may miss them, but the extremes are always known.
    const atLeast = ({ seen }: Extreme, count: number): number => Math.max(seen.count, count);
    return {
      below: low > this.#least.approximate ? atLeast(this.#least, distribution.countBelow(low)) : 0,
      above: high < this.#greatest.approximate ? atLeast(this.#greatest, distribution.countAbove(high)) : 0,
      lowFence: this.#axis.valueAt(low),
      highFence: this.#axis.valueAt(high),
    };
  }

  /** Even bins for the bulk. Far outliers get one wide bin at their end, or the bulk would be a single bar. */
  #histogram(distribution: Distribution): Bin[] {
    const [least, greatest] = [this.#least.approximate, this.#greatest.approximate];
    const [low, high] = this.#fences(distribution);
    const isStretched = greatest - least > (high - low) * 2;
    const edges = isStretched
      ? this.#axis.binEdges(Math.max(low, distribution.quantile(0.01)), Math.min(high, distribution.quantile(0.99)))
      : this.#axis.binEdges(least, greatest);
    const [start, end] = [edges[0], edges[edges.length - 1]];
    if (least < start) edges.unshift(least);
    if (greatest > end) edges.push(greatest);
    const below = edges.map((edge, index) => (index === edges.length - 1 ? this.count : distribution.countBelow(edge)));
    return edges.slice(1).map((edge, index) => ({
      from: this.#axis.valueAt(edges[index]),
      to: this.#axis.valueAt(edge),
      count: below[index + 1] - below[index],
      ...((edge <= start || edge > end) && { isTail: true }),
    }));
  }
}

/** Edges a whole number of `step`s from zero, the last above `greatest`. */
export function evenEdges(least: number, greatest: number, step: number): number[] {
  const first = Math.floor(least / step);
  const count = Math.floor(greatest / step) - first + 1;
  const edges = Array.from({ length: Math.min(count, 100) + 1 || 0 }, (_, index) => roundNoise((first + index) * step));
  // Doubles can't tell such edges apart where the numbers are vast, or nearly equal.
  const isSound =
    edges.length > 1 && edges.every((edge, index) => Number.isFinite(edge) && !(edge <= edges[index - 1]));
  return isSound ? edges : [least, greatest];
}

/** Drops the last digits of a computed double, which hold only its rounding error. */
export function roundNoise(number: number): number {
  return Number.isInteger(number) ? number : Number(number.toPrecision(15));
}
