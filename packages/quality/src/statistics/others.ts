import { type FieldType, NULL_BOUND, parsePlain, type TextColumn, type Value } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, hashNumber } from '../sketches/hash.ts';
import type { Accumulator } from './accumulator.ts';
import type { FieldSummary } from './summary.ts';

/** Booleans, bytes, arrays and objects, which are only counted. */
export class Others implements Accumulator {
  readonly #type: FieldType;

  constructor(type: FieldType) {
    this.#type = type;
  }

  add(
    { text, bounds, first, step, length }: TextColumn,
    _: ArrayLike<number>,
    frequencies: Frequencies,
    tag: number,
  ): number {
    const isBoolean = this.#type === 'boolean';
    let count = 0;
    for (let row = 0, at = first; row < length; row++, at += step) {
      const start = bounds[at];
      const end = bounds[at + 1];
      if (start === NULL_BOUND || (isBoolean && start === end)) continue;
      count++;
      // In any letter case, true and false differ in length.
      if (isBoolean) hashNumber(end - start, tag);
      else hashBytes(text.view, start, end, tag);
      frequencies.add(text.view, start, end, tag);
    }
    return count;
  }

  state(): void {}

  merge(): void {}

  valueOf(text: string): Value {
    return parsePlain(text, this.#type);
  }

  summary(frequencies: Frequencies, tag: number): Partial<FieldSummary> {
    if (this.#type !== 'boolean') return {};
    const seen = [...frequencies.values()].flatMap((value) => (value.tag === tag ? [this.valueOf(value.text)] : []));
    return { min: !seen.includes(false), max: seen.includes(true) };
  }
}
