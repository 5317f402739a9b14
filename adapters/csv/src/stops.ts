// Finds where cells may end, 32 bytes at a time. A search that begins anew at each cell mispredicts a branch for each.

export const BLOCK_BYTES = 32;

const LOW_BITS = 0x7f7f7f7f;
/** Added to a byte's low seven bits, this carries into its top bit unless the byte is a carriage return or less. */
const CARRIES_ABOVE_CR = 0x72727272;

/** The top bit of each byte that is the delimiter, or is no higher than the line ends. No carry leaves its byte. */
function stopsInWord(word: number, delimiters: number): number {
  const others = word ^ delimiters;
  return ~((((others & LOW_BITS) + LOW_BITS) | others) & (((word & LOW_BITS) + CARRIES_ABOVE_CR) | word)) & ~LOW_BITS;
}

/** A bit for each of eight bytes. The multiplication gathers the flags, in order, in the top byte. */
function stopsInPair(view: DataView, at: number, delimiters: number): number {
  const low = stopsInWord(view.getInt32(at, true), delimiters) >>> 7;
  const high = stopsInWord(view.getInt32(at + 4, true), delimiters) >>> 3;
  return Math.imul(low | high, 0x01020408) >>> 24;
}

/** A bit for each byte of the block, from the lowest. `delimiters` comes from `repeatByte`. */
export function stopsInBlock(view: DataView, at: number, delimiters: number): number {
  let stops = 0;
  for (let byte = 0; byte < BLOCK_BYTES; byte += 8) stops |= stopsInPair(view, at + byte, delimiters) << byte;
  return stops;
}
