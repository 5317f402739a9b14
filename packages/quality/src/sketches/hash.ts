/** The 64-bit hash that was last computed, in two halves. Giving back a pair would allocate for every cell. */
export const hash = new Int32Array(2);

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
  hash[0] = mixed;
  hash[1] = avalanche(second ^ mixed);
}

/** Three bytes must be readable after `end`. `seed` keeps apart values of different types that are spelt alike. */
export function hashBytes(view: DataView, start: number, end: number, seed: number): void {
  let first = seed ^ 0x2545f491;
  let second = Math.imul(end - start + 1, 0x9e3779b1);
  for (let at = start; at < end; at += 4) {
    const word = end - at < 4 ? view.getInt32(at, true) & (-1 >>> (32 - (end - at) * 8)) : view.getInt32(at, true);
    first = Math.imul(first ^ word, 0x85ebca6b);
    first ^= first >>> 15;
    second = Math.imul(second + first, 0xc2b2ae35);
    second ^= second >>> 13;
    first = (first + second) | 0;
  }
  finish(first, second);
}

export function hashNumber(number: number, seed: number): void {
  double[0] = number + 0;
  finish(doubleWords[0], doubleWords[1] ^ avalanche(seed));
}
