import { HyperLogLog } from './hyper-log-log.ts';
import type { Run } from './run.ts';
import { ValueTable, type ValueTableState } from './value-table.ts';

/** Past the limit, this many of the commonest values go on being counted. */
const FOLLOWED = 1000;

export interface CountedValue {
  readonly text: string;
  readonly tag: number;
  readonly count: number;
  readonly isCut: boolean;
}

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
  #sketch: HyperLogLog | undefined;

  constructor(exactLimit: number, precision: number) {
    this.#exactLimit = exactLimit;
    this.#precision = precision;
  }

  /** The values that are being counted. */
  get table(): ValueTable {
    return this.#table;
  }

  get isExact(): boolean {
    return this.#sketch === undefined;
  }

  get distinctCount(): number {
    return this.#sketch ? Math.max(this.#exactLimit + 1, this.#sketch.estimate()) : this.#table.size;
  }

  /** Counts a run that has its hashes, and whose texts are in `view`. */
  add(run: Run, view: DataView): void {
    this.#sketch?.addRun(run);
    const sizes = this.#table.size + run.length;
    this.#table.add(run, view);
    this.hasRepeats ||= this.#table.size < sizes;
    this.#keepWithinLimit();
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

  /** The commonest values. Where there are more than `most`, those that occur only once are not among them. */
  commonest(most: number): CountedValue[] {
    const least = this.isExact && this.#table.size <= most ? 1 : Math.max(2, this.undercount + 1);
    const table = this.#table;
    const { text } = table;
    const fewest = Math.max(least, table.countAtPlace(most));
    const values: CountedValue[] = [];
    for (let entry = 0; entry < table.size; entry++) {
      const count = table.countOf(entry);
      if (count < fewest) continue;
      values.push({
        text: text.decode(table.startOf(entry), table.endOf(entry)),
        tag: table.tagOf(entry),
        count,
        isCut: table.isCut(entry),
      });
    }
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
    this.#table.deduct(deduction);
    this.undercount += deduction;
    if (!wasExact) return;
    // What remains fits a far smaller table.
    const remaining = this.#table.state();
    this.#table = new ValueTable();
    this.#table.merge(remaining);
  }
}
