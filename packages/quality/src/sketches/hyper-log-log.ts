import { prefetch, type Run } from './run.ts';

/** Estimates how many different hashes it has been given. Its standard error is 1.04 / √(2^precision). */
export class HyperLogLog {
  readonly registers: Uint8Array;
  readonly #mask: number = 0;

  constructor(precision: number) {
    this.registers = new Uint8Array(2 ** precision);
    this.#mask = 2 ** precision - 1;
  }

  add(low: number, high: number): void {
    const known = this.registers[low & this.#mask];
    const rise = Math.clz32(high) + 1 - known;
    // The greater of the two, with no branch to guess wrong.
    this.registers[low & this.#mask] = known + (rise & ~(rise >> 31));
  }

  addRun(run: Run): void {
    const { length, lows, highs } = run;
    prefetch(this.registers, run);
    for (let at = 0; at < length; at++) this.add(lows[at], highs[at]);
  }

  merge(registers: Uint8Array): void {
    for (let at = 0; at < registers.length; at++) this.registers[at] = Math.max(this.registers[at], registers[at]);
  }

  /** Ertl's estimator (2017), which needs no table of corrections for small counts. */
  estimate(): number {
    const size = this.registers.length;
    const ranks = new Int32Array(34);
    for (let index = 0; index < size; index++) ranks[this.registers[index]]++;
    const filled = ranks.reduce((sum, count, rank) => (rank === 0 ? 0 : sum + count / 2 ** rank), 0);
    let power = ranks[0] / size;
    let empty = power;
    for (let weight = 1; power > 1e-18 && power < 1; weight *= 2) {
      power *= power;
      empty += power * weight;
    }
    return filled === 0 ? 0 : Math.round((size * size) / (2 * Math.LN2) / (size * empty + filled));
  }
}
