/** Orders two stretches of bytes. For UTF-8, that is the order of code points. Faster than `Buffer.compare` on short ones. */
export function compareBytes(
  a: Uint8Array,
  start: number,
  end: number,
  b: Uint8Array,
  otherStart: number,
  otherEnd: number,
): number {
  const shared = Math.min(end - start, otherEnd - otherStart);
  for (let at = 0; at < shared; at++)
    if (a[start + at] !== b[otherStart + at]) return a[start + at] - b[otherStart + at];
  return end - start - (otherEnd - otherStart);
}
