import {
  compareValues,
  DAY_SECONDS,
  type FieldType,
  fractionAt,
  MOST_FRACTION_DIGITS,
  parsePlain,
  secondsAt,
  type TextBuffer,
  type Value,
} from '@decant/core';
import { canonicalTime } from '../canonical.ts';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashNumber, keepHash } from '../sketches/hash.ts';
import type { Run } from '../sketches/run.ts';
import type { Accumulator } from './accumulator.ts';
import { evenEdges, points, Range, type RangeState } from './range.ts';
import type { FieldSummary } from './summary.ts';

const MOST_BINS = 24;
const FINEST_IN_SECOND = 10 ** MOST_FRACTION_DIGITS;
const SECOND_STEPS = [1, 5, 15, 60, 300, 900, 3600, 10_800, 21_600];
const DAY_STEPS = [1, 2, 7, 14].map((days) => days * DAY_SECONDS);
const MONTH_STEPS = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];
const LAST_SECOND = Date.parse('9999-12-31T23:59:59Z') / 1000;
const FIRST_SECOND = Date.parse('0001-01-01T00:00:00Z') / 1000;

function monthOf(seconds: number): number {
  const date = new Date(seconds * 1000);
  return date.getUTCFullYear() * 12 + date.getUTCMonth();
}

function restOfSecond(bytes: Uint8Array, start: number, end: number): number {
  return fractionAt(bytes, start, end, MOST_FRACTION_DIGITS) / FINEST_IN_SECOND;
}

/** Bins start where people would start them: on the hour, the day, the month or the year. */
function binEdges(least: number, greatest: number, type: FieldType): number[] {
  const steps = type === 'date' ? DAY_STEPS : [...SECOND_STEPS, ...DAY_STEPS];
  const step = steps.find((seconds) => (greatest - least) / seconds < MOST_BINS);
  if (step) return evenEdges(least, greatest, step);
  const [first, last] = [monthOf(least), monthOf(greatest)];
  const months = evenEdges(first, last, MONTH_STEPS.find((count) => (last - first) / count < MOST_BINS) ?? 1);
  return months.map((month) => new Date(0).setUTCFullYear(0, month) / 1000);
}

export class Times implements Accumulator<RangeState> {
  readonly #type: FieldType;
  readonly #range: Range;

  constructor(type: FieldType, sampleSize: number) {
    this.#type = type;
    this.#range = new Range(
      {
        compare: (a, b) => compareValues(this.valueOf(a), this.valueOf(b), type),
        pointOf: ({ bytes }, start, end) => secondsAt(bytes, start, end) + restOfSecond(bytes, start, end),
        valueOfText: (text) => this.valueOf(text),
        valueAt: (seconds) => this.#valueAt(seconds),
        binEdges: (least, greatest) => binEdges(least, greatest, type),
      },
      sampleSize,
    );
  }

  read(run: Run, { bytes }: TextBuffer, tag: number): void {
    const { length, starts, ends } = run;
    for (let at = 0; at < length; at++) {
      const seconds = secondsAt(bytes, starts[at], ends[at]);
      const fraction = restOfSecond(bytes, starts[at], ends[at]);
      // The seed takes the nanoseconds, which a double of seconds has no room for.
      hashNumber(seconds, (tag << 28) ^ (fraction * 2 ** 32));
      keepHash(run, at);
      points[at] = seconds + fraction;
    }
  }

  add(run: Run, text: TextBuffer, positions: ArrayLike<number>): void {
    this.#range.add(run, text, positions);
  }

  state(): RangeState {
    return this.#range.state();
  }

  merge(other: RangeState): void {
    this.#range.merge(other);
  }

  /** In one spelling, so that the same times give the same figures from any store. */
  valueOf(text: string): string {
    return canonicalTime(String(parsePlain(text, this.#type)), this.#type);
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    return this.#range.summary(frequencies, tag);
  }

  #valueAt(seconds: number): Value {
    const type = this.#type;
    const iso = new Date(Math.round(Math.max(FIRST_SECOND, Math.min(seconds, LAST_SECOND)) * 1000)).toISOString();
    if (type === 'time' && seconds >= DAY_SECONDS) return '24:00:00';
    return this.valueOf(
      { date: iso.slice(0, 10), time: iso.slice(11, -1), datetime: iso.slice(0, -1) }[type as string] ?? iso,
    );
  }
}
