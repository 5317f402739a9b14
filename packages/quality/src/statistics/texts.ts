import { Sightings, type TextBuffer } from '@decant/core';
import { compareBytes } from '../compare-bytes.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, keepHash } from '../sketches/hash.ts';
import { RUN_LENGTH, Run } from '../sketches/run.ts';
import type { Accumulator } from './accumulator.ts';
import { Shapes, type ShapesState } from './shapes.ts';
import { spellingsIn } from './spellings.ts';
import type { FieldSummary } from './summary.ts';

const SPACE = 0x20;
const NO_BREAK_SPACE = 0xc2a0;

function characterCount({ view }: TextBuffer, start: number, end: number): number {
  let continuations = 0;
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true);
    const flags = word & ~(word << 1) & (end - at < 4 ? 0x80808080 >>> (32 - (end - at) * 8) : 0x80808080);
    if (flags !== 0) continuations += Math.imul(flags >>> 7, 0x01010101) >>> 24;
  }
  return end - start - continuations;
}

function isPadded({ bytes, view }: TextBuffer, start: number, end: number): boolean {
  if (bytes[start] <= SPACE || bytes[end - 1] <= SPACE) return true;
  return end - start > 1 && (view.getUint16(start) === NO_BREAK_SPACE || view.getUint16(end - 2) === NO_BREAK_SPACE);
}

/** The different texts of the current run, and what is known of each. */
const distinct = new Run();
const types = new Uint8Array(RUN_LENGTH);
const arePadded = new Uint8Array(RUN_LENGTH);
/** For each text of the run: whether it is ASCII, and its place among the different ones. */
const areAscii = new Uint8Array(RUN_LENGTH);
const places = new Int32Array(RUN_LENGTH);
/** The place of a recent entry, by its low bits. It may be stale, so it is checked against `distinct`. */
const placesByEntry = new Int32Array(RUN_LENGTH);

/** Most fields repeat themselves, and each text need be examined only once in a run. A repeat that is missed does no harm. */
function findDistinct({ length, starts, ends, entries }: Run): void {
  let count = 0;
  for (let at = 0; at < length; at++) {
    const entry = entries[at];
    let place = placesByEntry[entry & (RUN_LENGTH - 1)];
    if (place < count && distinct.entries[place] === entry) distinct.weights[place]++;
    else {
      place = count++;
      placesByEntry[entry & (RUN_LENGTH - 1)] = place;
      distinct.entries[place] = entry;
      distinct.starts[place] = starts[at];
      distinct.ends[place] = ends[at];
      distinct.rows[place] = at;
      distinct.weights[place] = 1;
    }
    places[at] = place;
  }
  distinct.length = count;
}

interface TextsState {
  readonly shapes: ShapesState;
  readonly padded: Sightings;
  readonly count: number;
  readonly emptyCount: number;
  readonly characters: number;
  readonly shortest: number;
  readonly longest: number;
  readonly extremes: readonly (Uint8Array | undefined)[];
}

export class Texts implements Accumulator<TextsState> {
  readonly #shapes = new Shapes();
  readonly #padded = new Sightings();
  #count = 0;
  #emptyCount = 0;
  #characters = 0;
  #shortest = Number.POSITIVE_INFINITY;
  #longest = 0;
  #least: Buffer | undefined;
  #greatest: Buffer | undefined;

  read(run: Run, { view }: TextBuffer, tag: number): void {
    const { length, starts, ends } = run;
    for (let at = 0; at < length; at++) {
      areAscii[at] = hashBytes(view, starts[at], ends[at], tag) ? 1 : 0;
      keepHash(run, at);
    }
  }

  add(run: Run, text: TextBuffer, positions: ArrayLike<number>): void {
    const { length, rows } = run;
    findDistinct(run);
    this.#count += length;
    this.#measure(text);
    this.#findExtremes(text.bytes);
    this.#shapes.classify(distinct, text, types);
    for (let at = 0; at < length; at++) {
      const position = positions[rows[at]];
      this.#shapes.see(types[places[at]], position);
      if (arePadded[places[at]]) this.#padded.add(position);
    }
  }

  #measure(text: TextBuffer): void {
    const { length, starts, ends, rows, weights } = distinct;
    let total = 0;
    for (let at = 0; at < length; at++) {
      const start = starts[at];
      const end = ends[at];
      const characters = areAscii[rows[at]] ? end - start : characterCount(text, start, end);
      total += characters * weights[at];
      if (characters < this.#shortest) this.#shortest = characters;
      if (characters > this.#longest) this.#longest = characters;
      if (start === end) this.#emptyCount += weights[at];
      arePadded[at] = start < end && isPadded(text, start, end) ? 1 : 0;
    }
    this.#characters += total;
  }

  #findExtremes(bytes: Buffer): void {
    const { length, starts, ends } = distinct;
    let least = 0;
    let greatest = 0;
    for (let at = 1; at < length; at++) {
      if (compareBytes(bytes, starts[at], ends[at], bytes, starts[least], ends[least]) < 0) least = at;
      else if (compareBytes(bytes, starts[at], ends[at], bytes, starts[greatest], ends[greatest]) > 0) greatest = at;
    }
    if (length > 0) for (const at of [least, greatest]) this.#offer(bytes.subarray(starts[at], ends[at]));
  }

  #offer(bytes: Uint8Array): void {
    if (!this.#least || this.#least.compare(bytes) > 0) this.#least = Buffer.from(bytes);
    if (!this.#greatest || this.#greatest.compare(bytes) < 0) this.#greatest = Buffer.from(bytes);
  }

  state(): TextsState {
    return {
      shapes: this.#shapes.state(),
      padded: this.#padded,
      count: this.#count,
      emptyCount: this.#emptyCount,
      characters: this.#characters,
      shortest: this.#shortest,
      longest: this.#longest,
      extremes: [this.#least, this.#greatest],
    };
  }

  merge(other: TextsState): void {
    this.#shapes.merge(other.shapes);
    this.#padded.merge(other.padded);
    this.#count += other.count;
    this.#emptyCount += other.emptyCount;
    this.#characters += other.characters;
    this.#shortest = Math.min(this.#shortest, other.shortest);
    this.#longest = Math.max(this.#longest, other.longest);
    for (const bytes of other.extremes) if (bytes) this.#offer(bytes);
  }

  valueOf(text: string): string {
    return text;
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    return {
      emptyCount: this.#emptyCount,
      min: this.#least?.toString() ?? null,
      max: this.#greatest?.toString() ?? null,
      lengths: { min: this.#shortest, max: this.#longest, mean: this.#characters / this.#count },
      ...this.#shapes.summary(),
      padded: this.#padded.occurrences,
      ...spellingsIn(frequencies.table, tag),
    };
  }
}
