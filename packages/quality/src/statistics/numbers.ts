import {
  compareNumerals,
  DOUBLE_DIGITS,
  fitsDouble,
  numberFrom,
  readShortNumber,
  SHAPE,
  Sightings,
  scanNumber,
  type TextColumn,
  type Value,
} from '@decant/core';
import { canonicalNumber } from '../canonical.ts';
import { ExactSum } from '../sketches/exact-sum.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, hashNumber } from '../sketches/hash.ts';
import { Moments } from '../sketches/moments.ts';
import type { Accumulator } from './accumulator.ts';
import { evenEdges, Range, roundNoise } from './range.ts';
import type { FieldSummary } from './summary.ts';

const BINS = 20;
const POWERS_OF_TEN = Float64Array.from({ length: DOUBLE_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
let run = new Float64Array(4096);

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
}

function hashText(text: string, tag: number): void {
  const bytes = Buffer.from(`${text}   `);
  hashBytes(new DataView(bytes.buffer, bytes.byteOffset, bytes.length), 0, text.length, tag);
}

export class Numbers implements Accumulator {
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
      { compare: compareNumerals, valueOfText: numberFrom, valueAt: roundNoise, binEdges },
      sampleSize,
    );
  }

  add(column: TextColumn, positions: ArrayLike<number>, frequencies: Frequencies, tag: number): number {
    const { bounds, step, length } = column;
    const { bytes, view } = column.text;
    const exactSum = this.#exactSum;
    if (run.length < length) run = new Float64Array(length);
    const finite = run;
    let [count, finiteCount] = [0, 0];
    for (let row = 0, at = column.first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === end) continue;
      count++;
      let number = readShortNumber(bytes, start, end);
      const isShort = !Number.isNaN(number);
      if (isShort) {
        hashNumber(number, tag);
        const scale = exactSum ? (scanNumber(bytes, start, end) >> SHAPE.scaleShift) & SHAPE.scaleMask : 0;
        exactSum?.addShort(Math.round(number * POWERS_OF_TEN[scale]), scale);
      } else number = this.#addLong(column.text.sliceAscii(start, end), tag);
      frequencies.add(view, start, end, tag);
      if (Number.isNaN(number)) this.#notFinite.add(positions[row]);
      else {
        finite[finiteCount++] = number;
        this.#range.add(number, isShort, column, row, positions[row]);
      }
    }
    this.#moments.addRun(finite, finiteCount);
    return count;
  }

  /** Hashes and sums a number that has many digits or an exponent. Gives the nearest double, or NaN if it has no digits. */
  #addLong(text: string, tag: number): number {
    const number = Number(text);
    const hasDigits = text[text.length - 1] <= '9';
    if (hasDigits && (!this.#exactSum || fitsDouble(text))) hashNumber(number, tag);
    else hashText(canonicalNumber(text), tag);
    if (hasDigits) this.#exactSum?.addNumeral(text);
    return hasDigits ? Math.max(-Number.MAX_VALUE, Math.min(number, Number.MAX_VALUE)) : Number.NaN;
  }

  merge(other: Numbers): void {
    this.#range.merge(other.#range);
    this.#moments.merge(other.#moments);
    this.#notFinite.merge(other.#notFinite);
    if (other.#exactSum) this.#exactSum?.merge(other.#exactSum);
  }

  valueOf(text: string): Value {
    return numberFrom(text);
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    const exactCounts = (): [number, number][] | undefined => {
      const values = frequencies.isExact ? frequencies.values().filter((value) => value.tag === tag) : undefined;
      if (values?.some(({ isCut }) => isCut)) return undefined;
      const counts = values?.map(({ text, count }): [number, number] => [Number(text), count]);
      return counts?.filter(([number]) => Number.isFinite(number));
    };
    const { count, deviation } = this.#moments;
    const exact = this.#exactSum?.toString();
    return {
      ...this.#range.summary(exactCounts),
      sum: exact === undefined ? this.#moments.sum : numberFrom(exact),
      mean: count === 0 ? null : roundNoise(Number(exact ?? this.#moments.sum) / count),
      deviation,
      ...(this.#notFinite.count > 0 && { notFinite: this.#notFinite.occurrences }),
    };
  }
}
