// Finds where cells may end, in one sweep with no branch. A search that begins anew at each cell mispredicts one for each.
import { repeatByte } from '@decant/core';

/** The sweep reads up to this many bytes past the data. */
export const BLOCK_BYTES = 32;

const LOW_BITS = 0x7f7f7f7f;
/** Added to a byte's low seven bits, this carries into its top bit unless the byte is a carriage return or less. */
const CARRIES_ABOVE_CR = 0x72727272;

/** The top bit of each byte that is no stop. No carry leaves its byte. */
function othersInWord(word: number, delimiters: number, quotes: number): number {
  const low = word & LOW_BITS;
  return (
    ((((low ^ delimiters) + LOW_BITS) & ((low ^ quotes) + LOW_BITS) & (low + CARRIES_ABOVE_CR)) | word) & ~LOW_BITS
  );
}

/** A bit for each of eight bytes. The multiplication gathers the flags, in order, in the top byte. */
function othersInPair(words: Int32Array, at: number, delimiters: number, quotes: number): number {
  const low = othersInWord(words[at], delimiters, quotes) >>> 7;
  const high = othersInWord(words[at | 1], delimiters, quotes) >>> 3;
  return Math.imul(low | high, 0x01020408) >>> 24;
}

function sweep(words: Int32Array, delimiters: number, quotes: number, stops: Int32Array): void {
  for (let block = 0, blocks = words.length >> 3; block < blocks; block++) {
    const at = block << 3;
    stops[block] = ~(
      othersInPair(words, at, delimiters, quotes) |
      (othersInPair(words, at | 2, delimiters, quotes) << 8) |
      (othersInPair(words, at | 4, delimiters, quotes) << 16) |
      (othersInPair(words, at | 6, delimiters, quotes) << 24)
    );
  }
}

/**
 * A bit for each byte up to and including `last`, which is set at a delimiter, a quote, a line end or a lower byte.
 * `bytes` must start at a multiple of four. The answer is written into `spare` if that is large enough.
 */
export function findStops(
  bytes: Buffer,
  last: number,
  [delimiter, quote]: readonly number[],
  spare: Int32Array,
): Int32Array {
  const blocks = Math.floor(last / BLOCK_BYTES) + 1;
  const stops = spare.length >= blocks ? spare : new Int32Array(blocks * 2);
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, (blocks * BLOCK_BYTES) / 4);
  sweep(words, repeatByte(Math.max(0, delimiter)), repeatByte(Math.max(0, quote)), stops);
  return stops;
}

/** The offset of the first stop from `from` on. There must be one. */
export function nextStop(stops: Int32Array, from: number): number {
  let block = from >> 5;
  let bits = stops[block] & (-1 << from);
  while (bits === 0) bits = stops[++block];
  return (block << 5) + 31 - Math.clz32(bits & -bits);
}
