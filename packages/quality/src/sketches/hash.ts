import type { Run } from './run.ts';

/** The 64-bit hash that was last computed, in two halves. Giving back a pair would allocate for every cell. */
const halves = new Int32Array(2);
/** V8 treats what a module exports as variable, so hot code goes by the private name. */
export const hash = halves.subarray();

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return twice ^ (twice >>> 16);
}

/** Each step can be undone, so different inputs never give the same hash. */
function finish(first: number, second: number): void {
  const mixed = avalanche(first ^ avalanche(second));
  halves[0] = mixed;
  halves[1] = avalanche(second ^ mixed);
}

/**
 * Three bytes must be readable after `end`. `seed` keeps apart values of different types that are spelt alike. Since it
 * sees every byte, it also says whether they are all ASCII.
 */
export function hashBytes(view: DataView, start: number, end: number, seed: number): boolean {
  let first = seed ^ 0x2545f491;
  let second = Math.imul(end - start + 1, 0x9e3779b1);
  let seen = 0;
  for (let at = start; at < end; at += 4) {
    let word = view.getInt32(at, true);
    if (end - at < 4) word &= (1 << ((end - at) << 3)) - 1;
    seen |= word;
    first = Math.imul(first ^ word, 0x85ebca6b);
    first ^= first >>> 15;
    second = Math.imul(second ^ first, 0xc2b2ae35);
    second ^= second >>> 13;
  }
  finish(first, second);
  return (seen & 0x80808080) === 0;
}

/** Gives a value of a run the hash that was last computed. */
export function keepHash({ lows, highs }: Run, at: number): void {
  lows[at] = halves[0];
  highs[at] = halves[1];
}

export function hashNumber(number: number, seed: number): void {
  double[0] = number + 0;
  finish(doubleWords[0], doubleWords[1] ^ avalanche(seed));
}
