// Tests on four bytes at once. Each sets the top bit of the bytes that match. Bytes after the first match may be
// flagged wrongly, so only the first flag, or whether there is any, can be trusted.

const ONES = 0x01010101;
const TOP_BITS = 0x80808080 | 0;

/** A byte four times over. */
export function repeatByte(byte: number): number {
  return Math.imul(byte, ONES);
}

/** `limit` comes from `repeatByte`, and is at most 0x80. */
export function bytesBelow(word: number, limit: number): number {
  return (word - limit) & ~word & TOP_BITS;
}

/** `wanted` comes from `repeatByte`. */
export function bytesEqual(word: number, wanted: number): number {
  return bytesBelow(word ^ wanted, ONES);
}

/** The offset of the first flagged byte in a little-endian word. */
export function firstFlagged(flags: number): number {
  return (31 - Math.clz32(flags & -flags)) >> 3;
}

/** Clears the flags of all but the first `count` bytes, from 1 to 4. */
export function firstBytesOf(flags: number, count: number): number {
  return flags & (-1 >>> (32 - count * 8));
}
