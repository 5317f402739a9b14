import {
  compareNumerals,
  fitsDouble,
  numberFrom,
  readShortNumber,
  Sightings,
  shortNumber,
  type TextColumn,
  type Value,
} from '@decant/core';
import { canonicalNumber } from '../canonical.ts';
import { ExactSum } from '../sketches/exact-sum.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, hashNumber } from '../sketches/hash.ts';
import { Moments, type MomentsState } from '../sketches/moments.ts';
import type { Accumulator } from './accumulator.ts';
import { evenEdges, pointsFor, Range, type RangeState, roundNoise } from './range.ts';
import type { FieldSummary } from './summary.ts';

const BINS = 20;

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

/** The nearest finite double; NaN for NaN and the infinities, which end in a letter. */
function pointOf(text: string): number {
  return text[text.length - 1] <= '9'
    ? Math.max(-Number.MAX_VALUE, Math.min(Number(text), Number.MAX_VALUE))
    : Number.NaN;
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

  constructor(type: string, sampleSize: number) {
    this.#exactSum = type === 'float' ? undefined : new ExactSum();
    const binEdges = (least: number, greatest: number): number[] =>
      evenEdges(least, greatest, roundStep(Math.max((greatest - least) / BINS, type === 'integer' ? 1 : 0) || 1));
    this.#range = new Range(
      { compare: compareNumerals, pointOf, valueOfText: numberFrom, valueAt: roundNoise, binEdges },
      sampleSize,
    );
  }

  add(column: TextColumn, positions: ArrayLike<number>, frequencies: Frequencies, tag: number): number {
    const { bounds, step, length } = column;
    const { bytes, view } = column.text;
    const exactSum = this.#exactSum;
    const points = pointsFor(column);
    let count = 0;
    for (let row = 0, at = column.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end) continue;
      count++;
      let number = readShortNumber(bytes, start, end);
      if (!Number.isNaN(number)) {
        hashNumber(number, tag);
        exactSum?.addShort(shortNumber[0], shortNumber[1]);
      } else number = this.#addLong(column.text.sliceAscii(start, end), tag);
      frequencies.add(view, start, end, tag);
      if (Number.isNaN(number)) this.#notFinite.add(positions[row]);
      points[row] = number;
    }
    this.#moments.addRun(points, length);
    this.#range.add(points, column, positions);
    return count;
  }

  /** Hashes and sums a number that has many digits or an exponent. Gives the nearest double, or NaN if it has no digits. */
  #addLong(text: string, tag: number): number {
    const number = pointOf(text);
    const hasDigits = !Number.isNaN(number);
    if (hasDigits && (!this.#exactSum || fitsDouble(text))) hashNumber(number, tag);
    else hashText(canonicalNumber(text), tag);
    if (hasDigits) this.#exactSum?.addNumeral(text);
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
