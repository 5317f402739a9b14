import { MISSING_MARKERS, NULL_BOUND, Sightings, type TextBuffer, type TextColumn } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes } from '../sketches/hash.ts';
import type { CountedValue } from '../sketches/value-table.ts';
import type { Accumulator } from './accumulator.ts';
import { Shapes, type ShapesState } from './shapes.ts';
import type { FieldSummary } from './summary.ts';

const SPACE = 0x20;
const NO_BREAK_SPACE = 0xc2a0;
const MARKERS = new Set(
  [...MISSING_MARKERS, 'unknown', 'undefined', 'nan', 'tbd', 'missing'].map((text) => text.toLowerCase()),
);
const SHOWN_GROUPS = 5;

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

/** The order of UTF-8 bytes is that of code points. */
function compareBytes(bytes: Uint8Array, start: number, end: number, other: Uint8Array): number {
  const shared = Math.min(end - start, other.length);
  for (let at = 0; at < shared; at++) if (bytes[start + at] !== other[at]) return bytes[start + at] - other[at];
  return end - start - other.length;
}

function caseVariantsIn(values: readonly CountedValue[]): string[][] {
  const groups = new Map<string, CountedValue[]>();
  for (const value of values) {
    const lower = value.text.toLowerCase();
    if (lower !== value.text) groups.set(lower, [...(groups.get(lower) ?? []), value]);
  }
  for (const value of values) groups.get(value.text)?.push(value);
  const variants = [...groups].filter(([, group]) => group.length > 1).sort(([a], [b]) => (a < b ? -1 : 1));
  return variants.slice(0, SHOWN_GROUPS).map(([, group]) => group.map(({ text }) => text).sort());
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

  add(column: TextColumn, positions: ArrayLike<number>, frequencies: Frequencies, tag: number): number {
    const { text, bounds, step, length } = column;
    const before = this.#count;
    for (let row = 0, at = column.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === NULL_BOUND) continue;
      this.#count++;
      hashBytes(text.view, start, end, tag);
      frequencies.add(text.view, start, end, tag);
      const characters = characterCount(text, start, end);
      this.#characters += characters;
      if (characters < this.#shortest) this.#shortest = characters;
      if (characters > this.#longest) this.#longest = characters;
      this.#offer(text.bytes, start, end);
      if (start === end) this.#emptyCount++;
      else {
        if (isPadded(text, start, end)) this.#padded.add(positions[row]);
        this.#shapes.add(text, start, end, positions[row]);
      }
    }
    return this.#count - before;
  }

  #offer(bytes: Uint8Array, start: number, end: number): void {
    if (!this.#least || compareBytes(bytes, start, end, this.#least) < 0)
      this.#least = Buffer.from(bytes.subarray(start, end));
    if (!this.#greatest || compareBytes(bytes, start, end, this.#greatest) > 0)
      this.#greatest = Buffer.from(bytes.subarray(start, end));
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
    for (const bytes of other.extremes) if (bytes) this.#offer(bytes, 0, bytes.length);
  }

  valueOf(text: string): string {
    return text;
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    const values = [...frequencies.values()].filter((value) => value.tag === tag && !value.isCut);
    const markers = values.filter(({ text }) => text.length < 12 && MARKERS.has(text.trim().toLowerCase()));
    return {
      emptyCount: this.#emptyCount,
      min: this.#least?.toString() ?? null,
      max: this.#greatest?.toString() ?? null,
      lengths: { min: this.#shortest, max: this.#longest, mean: this.#characters / this.#count },
      ...this.#shapes.summary(),
      padded: this.#padded.occurrences,
      markers: markers.map(({ text, count }) => ({ value: text, count })).sort((a, b) => (a.value < b.value ? -1 : 1)),
      caseVariants: caseVariantsIn(values),
    };
  }
}
