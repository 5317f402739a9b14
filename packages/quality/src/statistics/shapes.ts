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
import { hashBytes, keepHash } from '../sketches/hash.ts';
import { RUN_LENGTH, Run } from '../sketches/run.ts';
import type { TextSummary } from './summary.ts';

/** Longer text has no shape worth telling. */
const LONGEST_SHAPED = 40;
const EXACT_PATTERNS = 2000;
const SHOWN_PATTERNS = 5;
const [DIGIT, UPPER, LOWER] = Buffer.from('9Aa');
const NO_LETTER = 0x100;
/** What each byte is in a pattern, and above that the same again if it is a letter. Beyond ASCII, all are lower case. */
const CLASSES = Int32Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[A-Z]/.test(character)) return (UPPER << 8) | UPPER;
  if (/[a-z\x80-\xff]/.test(character)) return (LOWER << 8) | LOWER;
  return (NO_LETTER << 8) | (/\d/.test(character) ? DIGIT : byte);
});
const TYPES = ['text', 'integer', 'decimal', 'boolean', 'digits', ...TIME_TYPES] as const;
const [TEXT, INTEGER, DECIMAL, BOOLEAN, DIGITS, FIRST_TIME] = [0, 1, 2, 3, 4, 5];
/** Of an empty text. */
const NO_TYPE = 0xff;

/** The patterns of a run, end to end. */
const patterns = new Run();
const patternBytes = Buffer.alloc(RUN_LENGTH * LONGEST_SHAPED + 4);
const patternView = new DataView(patternBytes.buffer, patternBytes.byteOffset);

/** Writes the pattern of a text at `offset`, and gives where it ends. */
function writePattern(bytes: Uint8Array, start: number, end: number, offset: number): number {
  let to = offset;
  let letter = NO_LETTER;
  for (let at = start; at < end; at++) {
    const classes = CLASSES[bytes[at]];
    patternBytes[to] = classes;
    // Moves on unless it repeats the last kind of letter. A branch would be guessed wrong at every word.
    to += -((classes & 0xff) ^ letter) >>> 31;
    letter = classes >> 8;
  }
  return to;
}

function hasLetters(start: number, end: number): boolean {
  for (let at = start; at < end; at++) if ((patternBytes[at] | 0x20) === LOWER) return true;
  return false;
}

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

  /** Counts the patterns of a run of different texts, and puts the type of each in `types`. */
  classify({ length, starts, ends, weights }: Run, text: TextBuffer, types: Uint8Array): void {
    let count = 0;
    for (let at = 0, offset = 0; at < length; at++) {
      const size = ends[at] - starts[at];
      types[at] = size === 0 ? NO_TYPE : TEXT;
      if (size === 0 || size > LONGEST_SHAPED) continue;
      patterns.starts[count] = offset;
      offset = writePattern(text.bytes, starts[at], ends[at], offset);
      patterns.ends[count] = offset;
      patterns.weights[count] = weights[at];
      patterns.rows[count++] = at;
    }
    patterns.length = count;
    for (let place = 0; place < count; place++) {
      hashBytes(patternView, patterns.starts[place], patterns.ends[place], 0);
      keepHash(patterns, place);
    }
    for (let place = 0; place < count; place++) {
      const at = patterns.rows[place];
      types[at] = this.#typeOf(text, starts[at], ends[at], place);
    }
    this.#patterns.add(patterns, patternView);
  }

  /** Counts a text of a type that `classify` gave. */
  see(type: number, position: number): void {
    if (type !== NO_TYPE) this.#types[type].add(position);
  }

  #typeOf({ bytes, view }: TextBuffer, start: number, end: number, place: number): number {
    const isWorded = hasLetters(patterns.starts[place], patterns.ends[place]);
    if (isWorded && patternBytes[patterns.starts[place]] !== DIGIT)
      return isPlainBoolean(view, start, end) ? BOOLEAN : TEXT;
    const number = scanNumber(view, start, end);
    if (number >= 0) return (number & ~SHAPE.negative) <= SHAPE.wholeMask ? INTEGER : DECIMAL;
    const time = scanTime(bytes, start, end);
    if (time >= 0) return FIRST_TIME + (time & TIME.kindMask);
    return isWorded ? TEXT : this.#typeOfPattern(place);
  }

  #typeOfPattern(place: number): number {
    const key = patterns.lows[place] >> 1;
    let type = this.#typeByHash.get(key);
    if (type === undefined) {
      type = typeOfShape(patternBytes.toString('latin1', patterns.starts[place], patterns.ends[place]));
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
