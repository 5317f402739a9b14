import {
  isPlainBoolean,
  kindOfText,
  SHAPE,
  Sightings,
  scanNumber,
  scanTime,
  type TextBuffer,
  TIME,
  TIME_TYPES,
} from '@decant/core';
import { Frequencies, type FrequenciesState } from '../sketches/frequencies.ts';
import { hash, hashBytes } from '../sketches/hash.ts';
import type { TextSummary } from './summary.ts';

/** Longer text has no shape worth telling. */
const LONGEST_SHAPED = 40;
const EXACT_PATTERNS = 2000;
const SHOWN_PATTERNS = 5;
const [DIGIT, UPPER, LOWER] = Buffer.from('9Aa');
/** Letters beyond ASCII count as lower case. */
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/\d/.test(character)) return DIGIT;
  return /[A-Z]/.test(character) ? UPPER : /[a-z\x80-\xff]/.test(character) ? LOWER : byte;
});
const TYPES = ['text', 'integer', 'decimal', 'boolean', 'digits', ...TIME_TYPES] as const;
const [TEXT, INTEGER, DECIMAL, BOOLEAN, DIGITS, FIRST_TIME] = [0, 1, 2, 3, 4, 5];

const pattern = Buffer.alloc(LONGEST_SHAPED + 4);
const patternView = new DataView(pattern.buffer, pattern.byteOffset);

/** What a shape with no letters could be in some spelling, such as `9,99` or `99/99/9999`. */
function typeOfShape(shape: string): number {
  if (/^9+$/.test(shape)) return DIGITS;
  // Had it been a real date or time in this spelling, it would have been recognised as one already.
  if (/^(9999-99-99|99:99:99)/.test(shape)) return TEXT;
  const kind = kindOfText(shape.trim().replaceAll('9', '1'));
  if (kind === 'number') return /^ *-?9+ *$/.test(shape) ? INTEGER : DECIMAL;
  if (kind !== 'time') return TEXT;
  return TYPES.indexOf(/[-/.].*:/.test(shape) ? 'datetime' : shape.includes(':') ? 'time' : 'date');
}

export interface ShapesState {
  readonly patterns: FrequenciesState;
  readonly types: readonly Sightings[];
}

/** The types that the texts of a field look like, and their patterns. */
export class Shapes {
  readonly #patterns = new Frequencies(EXACT_PATTERNS, 8);
  readonly #types = TYPES.map(() => new Sightings());
  readonly #typeByHash = new Map<number, number>();

  add(text: TextBuffer, start: number, end: number, position: number): void {
    this.#types[end - start > LONGEST_SHAPED ? TEXT : this.#addShort(text, start, end)].add(position);
  }

  /** Counts the text's pattern, and gives its type. */
  #addShort({ bytes, view }: TextBuffer, start: number, end: number): number {
    let length = 0;
    let previous = 0;
    let hasLetters = false;
    for (let at = start; at < end; at++) {
      const kind = CLASSES[bytes[at]];
      const isLetter = (kind | 0x20) === LOWER;
      if (!isLetter || kind !== previous) pattern[length++] = kind;
      hasLetters ||= isLetter;
      previous = kind;
    }
    hashBytes(patternView, 0, length, 0);
    this.#patterns.add(patternView, 0, length, 0);
    if (pattern[0] !== DIGIT && hasLetters) return isPlainBoolean(view, start, end) ? BOOLEAN : TEXT;
    const number = scanNumber(bytes, start, end);
    if (number >= 0) return (number & ~SHAPE.negative) <= SHAPE.wholeMask ? INTEGER : DECIMAL;
    const time = scanTime(bytes, start, end);
    if (time >= 0) return FIRST_TIME + (time & TIME.kindMask);
    return hasLetters ? TEXT : this.#typeOfPattern(length);
  }

  #typeOfPattern(length: number): number {
    const key = hash[0] >> 1;
    let type = this.#typeByHash.get(key);
    if (type === undefined) {
      type = typeOfShape(pattern.toString('latin1', 0, length));
      if (this.#typeByHash.size < EXACT_PATTERNS) this.#typeByHash.set(key, type);
    }
    return type;
  }

  state(): ShapesState {
    return { patterns: this.#patterns.state(), types: this.#types };
  }

  merge(other: ShapesState): void {
    this.#patterns.merge(other.patterns);
    for (const [index, seen] of other.types.entries()) this.#types[index].merge(seen);
  }

  summary(): TextSummary {
    const types = this.#types.map((seen, index) => ({ type: TYPES[index], ...seen.occurrences }));
    return {
      textTypes: types.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count),
      patterns: this.#patterns.commonest(SHOWN_PATTERNS).map(({ text, count }) => ({ pattern: text, count })),
      patternsExact: this.#patterns.isExact,
    };
  }
}
