// Backslash escapes, as COPY, MySQL and JSON have them.
import { type ByteWriter, bytesBelow, bytesEqual, firstBytesOf, repeatByte, type TextBuffer } from '@decant/core';

const BACKSLASH = 0x5c;
const APOSTROPHES = repeatByte(0x27);
const BACKSLASHES = repeatByte(BACKSLASH);
const ABOVE_CR = repeatByte(0x0e);

/** By the byte after a backslash, the byte that the two stand for. */
export const UNESCAPES = Uint8Array.from({ length: 256 }, (_, byte) => byte);
for (const [letter, raw] of ['b\b', 'f\f', 'n\n', 'r\r', 't\t', 'v\v']) {
  UNESCAPES[letter.charCodeAt(0)] = raw.charCodeAt(0);
}

/** Each pair is a character and what follows its backslash. Only `'`, `\` and those up to CR can have one. */
export function escapesOf(pairs: readonly string[]): Uint8Array {
  const escapes = new Uint8Array(256);
  for (const [raw, letter] of pairs) escapes[raw.charCodeAt(0)] = letter.charCodeAt(0);
  return escapes;
}

function writeBytewise(writer: ByteWriter, bytes: Buffer, start: number, end: number, escapes: Uint8Array): void {
  const output = writer.bytes;
  let to = writer.length;
  for (let at = start; at < end; at++) {
    const letter = escapes[bytes[at]];
    if (letter !== 0) output[to++] = BACKSLASH;
    output[to++] = letter || bytes[at];
  }
  writer.length = to;
}

/** The writer must have room for twice the cell's bytes. */
export function writeEscaped(
  writer: ByteWriter,
  text: TextBuffer,
  start: number,
  end: number,
  escapes: Uint8Array,
): void {
  const input = text.view;
  const output = writer.view;
  const shift = writer.length - start;
  let special = 0;
  for (let from = start; from < end; from += 4) {
    const word = input.getInt32(from, true);
    const flags = bytesEqual(word, BACKSLASHES) | bytesEqual(word, APOSTROPHES) | bytesBelow(word, ABOVE_CR);
    special |= end - from < 4 ? firstBytesOf(flags, end - from) : flags;
    output.setInt32(from + shift, word, true);
  }
  if (special === 0) writer.length += end - start;
  else writeBytewise(writer, text.bytes, start, end, escapes);
}
