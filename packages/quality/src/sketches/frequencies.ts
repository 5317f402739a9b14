import { hash } from './hash.ts';
import { HyperLogLog } from './hyper-log-log.ts';
import { type CountedValue, ValueTable, type ValueTableState } from './value-table.ts';

/** Past the limit, this many of the commonest values go on being counted. */
const FOLLOWED = 1000;
const FOLLOWING_SLOTS = 8192;

export interface FrequenciesState {
  readonly table: ValueTableState;
  readonly registers: Uint8Array | undefined;
  readonly hasRepeats: boolean;
  readonly undercount: number;
}

/**
 * How often each value occurs: exactly, up to a number of different values. Past it, their number is estimated, and
 * the counts of the commonest fall short by at most `undercount`, which is under a thousandth of all (Misra and Gries).
 */
export class Frequencies {
  undercount = 0;
  /** Some value is known to occur twice. */
  hasRepeats = false;
  readonly #exactLimit: number;
  readonly #precision: number;
  #table = new ValueTable();
  /** The table that was last pruned, kept for the next pruning to fill. */
  #spare: ValueTable | undefined;
  #sketch: HyperLogLog | undefined;

  constructor(exactLimit: number, precision: number) {
    this.#exactLimit = exactLimit;
    this.#precision = precision;
  }

  get isExact(): boolean {
    return this.#sketch === undefined;
  }

  get distinctCount(): number {
    return this.#sketch ? Math.max(this.#exactLimit + 1, this.#sketch.estimate()) : this.#table.size;
  }

  /** Counts the value whose hash was last computed. */
  add(view: DataView, start: number, end: number, tag: number): void {
    this.#sketch?.add(hash[0], hash[1]);
    if (this.#table.add(hash[0], hash[1], 1, view, start, end - start, tag)) this.#keepWithinLimit();
    else this.hasRepeats = true;
  }

  state(): FrequenciesState {
    const { hasRepeats, undercount } = this;
    return { table: this.#table.state(), registers: this.#sketch?.registers, hasRepeats, undercount };
  }

  merge(other: FrequenciesState): void {
    const sizes = this.#table.size + other.table.size;
    this.#table.merge(other.table);
    this.hasRepeats ||= other.hasRepeats || this.#table.size < sizes;
    this.undercount += other.undercount;
    const sketch = this.#sketch || other.registers ? this.#sketched() : undefined;
    if (other.registers) sketch?.merge(other.registers);
    this.#keepWithinLimit();
  }

  values(): Iterable<CountedValue> {
    return this.#table.values();
  }

  /** The commonest values. Where there are more than `most`, those that occur only once are not among them. */
  commonest(most: number): CountedValue[] {
    const least = this.isExact && this.#table.size <= most ? 1 : Math.max(2, this.undercount + 1);
    const values = [...this.#table.values(Math.max(least, this.#table.countAtPlace(most)))];
    return values.sort((a, b) => b.count - a.count || (a.text < b.text ? -1 : 1)).slice(0, most);
  }

  #sketched(): HyperLogLog {
    const sketch = this.#sketch ?? new HyperLogLog(this.#precision);
    this.#table.forEachHash((low, high) => sketch.add(low, high));
    this.#sketch = sketch;
    return sketch;
  }

  #keepWithinLimit(): void {
    if (this.#table.size <= (this.#sketch ? FOLLOWED * 2 : this.#exactLimit)) return;
    const wasExact = this.isExact;
    if (wasExact) this.#sketched();
    const deduction = this.#table.countAtPlace(FOLLOWED + 1);
    const smaller = this.#spare ?? new ValueTable(FOLLOWING_SLOTS);
    smaller.clear();
    this.#table.pourInto(smaller, deduction);
    this.#spare = wasExact ? undefined : this.#table;
    this.#table = smaller;
    this.undercount += deduction;
  }
}
