import { endianness } from 'node:os';
import { type Cursor, ENTRY_HEAD, Entry, keyEndOf } from './entries.ts';
import { type SpanWriter, wordAt } from './span.ts';

const HIGH = endianness() === 'LE' ? 1 : 0;
const LOW = 1 - HIGH;

/**
 * Sorts the entries of a buffer by key, four bytes at a time. Those bytes and the entry's offset make one 64-bit number,
 * so the runtime sorts with no comparison function, and equal keys stay in order.
 */
export function inKeyOrder({ view }: SpanWriter, count: number): Cursor {
  const pairs = new BigUint64Array(count);
  const halves = new Uint32Array(pairs.buffer);
  const entry = new Entry();
  for (let index = 0, at = 0; index < count; index++, at = entry.read(view, at).value.end) halves[index * 2 + LOW] = at;

  /** Stretches whose keys agree so far: from, to, and the number of bytes that agree. */
  const ties = count > 1 ? [0, count, 0] : [];
  while (ties.length > 0) {
    const depth = ties.pop() as number;
    const to = ties.pop() as number;
    const from = ties.pop() as number;
    const first = halves[from * 2 + LOW];
    if (first + ENTRY_HEAD + depth >= keyEndOf(view, first)) continue;
    let isSorted = true;
    for (let index = from; index < to; index++) {
      const at = halves[index * 2 + LOW];
      halves[index * 2 + HIGH] = wordAt(view, at + ENTRY_HEAD + depth, keyEndOf(view, at));
      if (index > from && halves[index * 2 + HIGH] < halves[index * 2 - 2 + HIGH]) isSorted = false;
    }
    if (!isSorted) pairs.subarray(from, to).sort();
    for (let start = from, end = from + 1; start < to; start = end++) {
      while (end < to && halves[end * 2 + HIGH] === halves[start * 2 + HIGH]) end++;
      if (end - start > 1) ties.push(start, end, depth + 4);
    }
  }

  let next = 0;
  return () => (next < count ? entry.read(view, halves[next++ * 2 + LOW]) : undefined);
}
