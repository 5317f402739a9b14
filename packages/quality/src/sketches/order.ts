const DIGIT_BITS = 8;
const DIGITS = 2 ** DIGIT_BITS;

let scratch = new Int32Array(0);

/** One half of each double, changed so that the halves, read as unsigned, are in the order of the doubles. */
function fillWithHalves(keys: Int32Array, values: Float64Array, half: 0 | 1): void {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
  for (let at = 0; at < keys.length; at++) keys[at] = words[at * 2 + half] ^ ((words[at * 2 + 1] >> 31) | (half << 31));
}

function countDigits(keys: Int32Array, shift: number): Int32Array {
  const counts = new Int32Array(DIGITS);
  for (let at = 0; at < keys.length; at++) counts[(keys[at] >>> shift) & (DIGITS - 1)]++;
  return counts;
}

/** Moves each index to the last free place for its digit. `ends` are the running totals of the digits. */
function deal(keys: Int32Array, shift: number, ends: Int32Array, order: Int32Array, sorted: Int32Array): void {
  for (let at = order.length - 1; at >= 0; at--) sorted[--ends[(keys[order[at]] >>> shift) & (DIGITS - 1)]] = order[at];
}

function fillWithIndexes(order: Int32Array): void {
  for (let at = 0; at < order.length; at++) order[at] = at;
}

/**
 * The indexes of doubles, from the least to the greatest, in memory that the next call takes back. A radix sort: the
 * built-in one takes several times as long.
 */
export function orderOf(values: Float64Array): Int32Array {
  const { length } = values;
  if (scratch.length < length * 3) scratch = new Int32Array(length * 6);
  const keys = scratch.subarray(0, length);
  let order = scratch.subarray(length, length * 2);
  let spare = scratch.subarray(length * 2, length * 3);
  fillWithIndexes(order);
  for (const half of [0, 1] as const) {
    fillWithHalves(keys, values, half);
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      const ends = countDigits(keys, shift);
      if (ends.includes(length)) continue;
      for (let digit = 1; digit < DIGITS; digit++) ends[digit] += ends[digit - 1];
      deal(keys, shift, ends, order, spare);
      [order, spare] = [spare, order];
    }
  }
  return order;
}
