import {
  type Column,
  DOUBLE_DIGITS,
  decimalFrom,
  type FieldType,
  integerFrom,
  packText,
  readShortNumber,
  shortNumber,
  TextColumn,
  textOf,
  type Value,
} from '@decant/core';
import { ExactSum } from '@decant/quality';
import { writeValueCell } from '../encoding/cells.ts';
import type { SpanWriter } from '../spill/span.ts';
import { withRoom } from '../spill/with-room.ts';
import type { Collector } from './collector.ts';

const POWERS_OF_TEN = Array.from({ length: DOUBLE_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const SHORT_LIMIT = POWERS_OF_TEN[DOUBLE_DIGITS];
const BYTES_PER_LONG_SUM = 400;

function asText(column: Column, type: FieldType): TextColumn {
  if (column instanceof TextColumn) return column;
  const texts = column.values().map((value) => (value === null ? null : textOf(value)));
  return packText(texts, type);
}

/** Sums or means. Integers and decimals are added exactly, and floats in the order of their rows. */
export class Sum implements Collector {
  readonly #type: FieldType;
  readonly #isMean: boolean;
  readonly #refusal: Error | undefined;
  #counts = new Float64Array();
  /** A sum of up to 15 digits is its digits without the point, and how many come after the point. */
  #units = new Float64Array();
  #scales = new Float64Array();
  /** What didn't fit there. */
  readonly #long = new Map<number, ExactSum>();
  /** Floats; and the NaN and Infinity that a database's decimals can be. */
  #floats = new Float64Array();

  /** With a `refusal`, it takes only nulls. */
  constructor(type: FieldType, isMean: boolean, refusal?: Error) {
    this.#refusal = refusal;
    this.#type = type;
    this.#isMean = isMean;
  }

  get bytes(): number {
    return this.#long.size * BYTES_PER_LONG_SUM;
  }

  add(column: Column, groups: ArrayLike<number>, groupCount: number): void {
    if (this.#refusal && column.values().some((value) => value !== null)) throw this.#refusal;
    this.#counts = withRoom(this.#counts, groupCount);
    this.#units = withRoom(this.#units, groupCount);
    this.#scales = withRoom(this.#scales, groupCount);
    this.#floats = withRoom(this.#floats, groupCount);
    if (this.#type === 'float') this.#addFloats(column.values(), groups);
    else this.#addExactly(asText(column, this.#type), groups);
  }

  write(out: SpanWriter, group: number): void {
    const count = this.#counts[group];
    const sum = count ? this.#sumOf(group) : null;
    if (sum === null || !this.#isMean) writeValueCell(out, sum);
    else writeValueCell(out, (typeof sum === 'number' ? sum : Number(textOf(sum))) / count);
  }

  #addFloats(values: readonly Value[], groups: ArrayLike<number>): void {
    for (let row = 0; row < groups.length; row++) {
      if (groups[row] < 0 || values[row] === null) continue;
      this.#counts[groups[row]]++;
      this.#floats[groups[row]] += Number(values[row]);
    }
  }

  #addExactly({ text, bounds, first, step }: TextColumn, groups: ArrayLike<number>): void {
    for (let row = 0, at = first; row < groups.length; row++, at += step) {
      const group = groups[row];
      if (group < 0 || bounds[at] === bounds[at + 1]) continue;
      this.#counts[group]++;
      if (Number.isNaN(readShortNumber(text.bytes, bounds[at], bounds[at + 1]))) {
        this.#addLong(group, text.decode(bounds[at], bounds[at + 1]));
      } else this.#addShort(group, shortNumber[0], shortNumber[1]);
    }
  }

  #addShort(group: number, digits: number, scale: number): void {
    const common = Math.max(scale, this.#scales[group]);
    const before = this.#units[group] * POWERS_OF_TEN[common - this.#scales[group]];
    const added = digits * POWERS_OF_TEN[common - scale];
    if (Math.abs(before) + Math.abs(added) < SHORT_LIMIT) {
      this.#units[group] = before + added;
      this.#scales[group] = common;
    } else this.#longSumOf(group).addShort(digits, scale);
  }

  #addLong(group: number, numeral: string): void {
    if (/\d/.test(numeral)) this.#longSumOf(group).addNumeral(numeral);
    else this.#floats[group] += Number(numeral);
  }

  #longSumOf(group: number): ExactSum {
    const sum = this.#long.get(group) ?? new ExactSum();
    this.#long.set(group, sum);
    return sum;
  }

  #sumOf(group: number): Value {
    if (this.#type === 'float' || this.#floats[group] !== 0) return this.#floats[group];
    const long = this.#long.get(group);
    if (!long) return this.#units[group] / POWERS_OF_TEN[this.#scales[group]];
    long.addShort(this.#units[group], this.#scales[group]);
    return (this.#type === 'integer' ? integerFrom : decimalFrom)(long.toString());
  }
}
