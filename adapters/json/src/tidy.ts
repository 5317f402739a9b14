// Rewrites checked JSON in place into the form that a TextColumn holds. The result is never longer.
import { BACKSLASH, QUOTE, SPACE } from './marks.ts';

const LOWER_U = 0x75;
const UNESCAPED = Uint8Array.from({ length: 128 }, (_, byte) => {
  const index = 'bfnrt'.indexOf(String.fromCharCode(byte));
  return index < 0 ? byte : '\b\f\n\r\t'.charCodeAt(index);
});

/** Unescapes a string's content, and gives its new end; or the string itself, if UTF-8 can't hold it. */
export function unescapeString(bytes: Buffer, start: number, end: number): number | string {
  let to = start;
  for (let at = start; at < end; at++) {
    if (bytes[at] !== BACKSLASH) bytes[to++] = bytes[at];
    else if (bytes[at + 1] !== LOWER_U) bytes[to++] = UNESCAPED[bytes[++at]];
    else {
      const rest: string = JSON.parse(`"${bytes.toString('utf8', at, end)}"`);
      return rest.isWellFormed() ? to + bytes.write(rest, to) : bytes.toString('utf8', start, to) + rest;
    }
  }
  return to;
}

/** Drops the spaces between the parts of an array or object, and gives its new end. */
export function dropSpaces(bytes: Buffer, start: number, end: number): number {
  let to = start;
  let inString = false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (inString || byte > SPACE) bytes[to++] = byte;
    if (byte === BACKSLASH) bytes[to++] = bytes[++at];
    else if (byte === QUOTE) inString = !inString;
  }
  return to;
}
