import {
  bytesBelow,
  bytesEqual,
  firstFlagged,
  LIMITS,
  nestedTooDeep,
  numberTooLong,
  repeatByte,
  TextBuffer,
} from '@decant/core';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  CR,
  LF,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
  TAB,
} from './marks.ts';

const ZERO = 0x30;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const LOWER_E = 0x65;
const QUOTES = repeatByte(QUOTE);
const BACKSLASHES = repeatByte(BACKSLASH);
const SPACES = repeatByte(SPACE);
const [TRUE, FALS, NULL] = ['true', 'fals', 'null'].map((word) => Buffer.from(word).readInt32LE());
const SIMPLE_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
/** Not JSON, but Python writes them. */
const NOT_FINITE = /^(NaN|-?Infinity)/;

/** What a value is. `odd` is one that only `parseJson` gets right. */
export const KIND = { null: 0, string: 1, number: 2, boolean: 4, nested: 8, odd: 16 } as const;

/** Given in place of an offset when the text breaks the grammar. */
export const FAILED = -1;

/** Flags the bytes of a word that end a run of plain text in a string. */
export function specialBytes(word: number): number {
  return bytesEqual(word, QUOTES) | bytesEqual(word, BACKSLASHES) | bytesBelow(word, SPACES);
}

/**
 * Checks JSON and finds where its values end, without making any. Each `skip` method gives the offset after what it
 * skipped, or FAILED. The zeros that pad a window fail every rule, so no method looks at the length.
 */
export class Tokens {
  text = new TextBuffer(Buffer.alloc(0));
  bytes = this.text.bytes;
  view = this.text.view;
  line: number;
  /** Of the last value. */
  kind: number = KIND.null;
  /** The last value is a string with escapes, or is nested and has spaces between its parts. */
  needsTidying = false;
  failedAt = 0;
  expected = '';
  #spaceCount = 0;
  #hasNotFinite = false;

  constructor(line: number) {
    this.line = line;
  }

  load(bytes: Buffer): void {
    this.text = new TextBuffer(bytes);
    this.bytes = bytes;
    this.view = this.text.view;
  }

  fail(at: number, expected: string): number {
    this.failedAt = at;
    this.expected = expected;
    return FAILED;
  }

  skipSpace(from: number): number {
    const { bytes } = this;
    let at = from;
    for (let byte = bytes[at]; byte <= SPACE; byte = bytes[++at]) {
      if (byte === LF || (byte === CR && bytes[at + 1] !== LF)) this.line++;
      else if (byte !== SPACE && byte !== TAB && byte !== CR) break;
      this.#spaceCount++;
    }
    return at;
  }

  skipString(open: number): number {
    const { bytes, view } = this;
    this.needsTidying = false;
    for (let at = open + 1; ; ) {
      const flags = specialBytes(view.getInt32(at, true));
      if (flags === 0) {
        at += 4;
        continue;
      }
      at += firstFlagged(flags);
      if (bytes[at] === QUOTE) return at + 1;
      if (bytes[at] !== BACKSLASH) return this.fail(at, 'the quote that closes a string');
      this.needsTidying = true;
      if (SIMPLE_ESCAPES.has(bytes[at + 1])) at += 2;
      else if (/^u[\da-fA-F]{4}/.test(bytes.toString('latin1', at + 1, at + 6))) at += 6;
      else return this.fail(at, 'an escape such as \\n or \\\\');
    }
  }

  skipValue(at: number, depth = 0): number {
    const byte = this.bytes[at];
    if (byte === QUOTE) {
      this.kind = KIND.string;
      return this.skipString(at);
    }
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) return this.#skipNested(at, depth);
    this.needsTidying = false;
    return byte <= ZERO + 9 ? this.#skipNumber(at) : this.#skipWord(at);
  }

  /** Skips the colon after a key, and the spaces around it. */
  skipColon(from: number): number {
    const at = this.skipSpace(from);
    return this.bytes[at] === COLON ? this.skipSpace(at + 1) : this.fail(at, 'a colon');
  }

  #skipDigits(from: number): number {
    const { bytes } = this;
    let at = from;
    while ((bytes[at] - ZERO) >>> 0 <= 9) at++;
    return at > from ? at : this.fail(at, 'a digit');
  }

  #skipNumber(start: number): number {
    const { bytes } = this;
    const first = bytes[start] === MINUS ? start + 1 : start;
    let at = bytes[first] === ZERO ? first + 1 : this.#skipDigits(first);
    if (at === FAILED) return this.#skipWord(start);
    this.kind = KIND.number;
    if (bytes[at] === POINT) at = this.#skipDigits(at + 1);
    if (at - first > LIMITS.digits) throw numberTooLong({ line: this.line });
    if (at === FAILED || (bytes[at] | 0x20) !== LOWER_E) return at;
    const exponent = bytes[at + 1] === MINUS || bytes[at + 1] === PLUS ? at + 2 : at + 1;
    at = this.#skipDigits(exponent);
    if (at - exponent > 3 && Number(this.text.decode(exponent, at)) >= LIMITS.digits)
      throw numberTooLong({ line: this.line });
    return at;
  }

  #skipWord(at: number): number {
    const word = this.view.getInt32(at, true);
    this.kind = word === NULL ? KIND.null : KIND.boolean;
    if (word === NULL || word === TRUE) return at + 4;
    if (word === FALS && this.bytes[at + 4] === LOWER_E) return at + 5;
    const notFinite = NOT_FINITE.exec(this.bytes.toString('latin1', at, at + 9));
    if (!notFinite) return this.fail(at, 'a value');
    this.kind = KIND.odd;
    this.#hasNotFinite = true;
    return at + notFinite[0].length;
  }

  #skipNested(open: number, depth: number): number {
    if (depth >= LIMITS.depth) throw nestedTooDeep({ line: this.line });
    if (depth === 0) this.#hasNotFinite = false;
    const { bytes } = this;
    const spacesBefore = this.#spaceCount;
    const close = bytes[open] === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
    let at = this.skipSpace(open + 1);
    for (let hasMore = bytes[at] !== close; hasMore; ) {
      if (close === CLOSE_OBJECT) {
        at = bytes[at] === QUOTE ? this.skipString(at) : this.fail(at, 'a key in double quotes');
        if (at !== FAILED) at = this.skipColon(at);
      }
      if (at !== FAILED) at = this.skipValue(at, depth + 1);
      if (at === FAILED) return at;
      at = this.skipSpace(at);
      hasMore = bytes[at] === COMMA;
      if (hasMore) at = this.skipSpace(at + 1);
    }
    if (bytes[at] !== close) return this.fail(at, `a comma or ${String.fromCharCode(close)}`);
    this.kind = this.#hasNotFinite ? KIND.odd : KIND.nested;
    this.needsTidying = this.#spaceCount !== spacesBefore;
    return at + 1;
  }
}
