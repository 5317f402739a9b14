/** Below this, a float of four bytes has fewer than its usual six sure digits. */
const LEAST_NORMAL = 2 ** -126;

/** The shortest decimal that a float of four bytes stands for, as other tools print it: 0.1, and not 0.10000000149. */
export function shortestSingle(number: number): number {
  const single = Math.fround(number);
  if (single === 0) return single;
  for (let digits = Math.abs(single) < LEAST_NORMAL ? 1 : 6; digits < 9; digits++) {
    const short = Number(single.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
  return Number(single.toPrecision(9));
}
