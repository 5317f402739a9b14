import {
  compareNumerals,
  fitsDouble,
  numberFrom,
  readShortNumber,
  Sightings,
  shortNumber,
  type TextBuffer,
  type Value,
} from '@decant/core';
import { canonicalNumber } from '../canonical.ts';
import { ExactSum } from '../sketches/exact-sum.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, hashNumber, keepHash } from '../sketches/hash.ts';
import { Moments, type MomentsState } from '../sketches/moments.ts';
import type { Run } from '../sketches/run.ts';
import type { Accumulator } from './accumulator.ts';
import { evenEdges, points, Range, type RangeState, roundNoise } from './range.ts';
import type { FieldSummary } from './summary.ts';

const BINS = 20;

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

/** The nearest finite double; NaN for NaN and the infinities, which end in a letter. */
function pointOfText(text: string): number {
  return text[text.length - 1] <= '9'
    ? Math.max(-Number.MAX_VALUE, Math.min(Number(text), Number.MAX_VALUE))
    : Number.NaN;
}

function pointOf(text: TextBuffer, start: number, end: number): number {
  const number = readShortNumber(text.bytes, start, end);
  return Number.isNaN(number) ? pointOfText(text.sliceAscii(start, end)) : number;
}

function hashText(text: string, tag: number): void {
  const bytes = Buffer.from(`${text}   `);
  hashBytes(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0, text.length, tag);
}

interface NumbersState {
  readonly range: RangeState;
  readonly moments: MomentsState;
  readonly notFinite: Sightings;
  readonly exactSum: string | undefined;
}

export class Numbers implements Accumulator<NumbersState> {
  readonly #range: Range;
  readonly #moments = new Moments();
  readonly #notFinite = new Sightings();
  /** Floats have none: their sum is a float too. */
  readonly #exactSum: ExactSum | undefined;
  #hasReadNotFinite = false;

  constructor(type: string, sampleSize: number) {
    this.#exactSum = type === 'float' ? undefined : new ExactSum();
    const binEdges = (least: number, greatest: number): number[] =>
      evenEdges(least, greatest, roundStep(Math.max((greatest - least) / BINS, type === 'integer' ? 1 : 0) || 1));
    this.#range = new Range(
      { compare: compareNumerals, pointOf, valueOfText: numberFrom, valueAt: roundNoise, binEdges },
      sampleSize,
    );
  }

  read(run: Run, text: TextBuffer, tag: number): void {
    const { length, starts, ends } = run;
    const { bytes } = text;
    const exactSum = this.#exactSum;
    for (let at = 0; at < length; at++) {
      const number = readShortNumber(bytes, starts[at], ends[at]);
      if (Number.isNaN(number)) points[at] = this.#addLong(text.sliceAscii(starts[at], ends[at]), tag);
      else {
        points[at] = number;
        hashNumber(number, tag);
        exactSum?.addShort(shortNumber[0], shortNumber[1]);
      }
      keepHash(run, at);
    }
  }

  add(run: Run, text: TextBuffer, positions: ArrayLike<number>): void {
    if (this.#hasReadNotFinite) this.#takeOutNotFinite(run, positions);
    this.#moments.addRun(points, run.length);
    this.#range.add(run, text, positions);
  }

  #takeOutNotFinite(run: Run, positions: ArrayLike<number>): void {
    const { length, starts, ends, rows } = run;
    run.length = 0;
    for (let at = 0; at < length; at++) {
      if (Number.isNaN(points[at])) this.#notFinite.add(positions[rows[at]]);
      else {
        points[run.length] = points[at];
        starts[run.length] = starts[at];
        ends[run.length] = ends[at];
        rows[run.length++] = rows[at];
      }
    }
  }

  /** Hashes and sums a number that has many digits or an exponent. Gives the nearest double, or NaN if it has no digits. */
  #addLong(text: string, tag: number): number {
    const number = pointOfText(text);
    const hasDigits = !Number.isNaN(number);
    if (hasDigits && (!this.#exactSum || fitsDouble(text))) hashNumber(number, tag);
    else hashText(canonicalNumber(text), tag);
    if (hasDigits) this.#exactSum?.addNumeral(text);
    else this.#hasReadNotFinite = true;
    return number;
  }

  state(): NumbersState {
    return {
      range: this.#range.state(),
      moments: this.#moments.state(),
      notFinite: this.#notFinite,
      exactSum: this.#exactSum?.toString(),
    };
  }

  merge(other: NumbersState): void {
    this.#range.merge(other.range);
    this.#moments.merge(other.moments);
    this.#notFinite.merge(other.notFinite);
    if (other.exactSum) this.#exactSum?.addNumeral(other.exactSum);
  }

  valueOf(text: string): Value {
    return numberFrom(text);
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    const { count, deviation } = this.#moments;
    const exact = this.#exactSum?.toString();
    return {
      ...this.#range.summary(frequencies, tag),
      sum: exact === undefined ? this.#moments.sum : numberFrom(exact),
      mean: count === 0 ? null : roundNoise(Number(exact ?? this.#moments.sum) / count),
      deviation,
      ...(this.#notFinite.count > 0 && { notFinite: this.#notFinite.occurrences }),
    };
  }
}
