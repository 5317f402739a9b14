import { type FieldType, parsePlain, type TextBuffer, type Value } from '@decant/core';
import type { Frequencies } from '../sketches/frequencies.ts';
import { hashBytes, hashNumber, keepHash } from '../sketches/hash.ts';
import type { Run } from '../sketches/run.ts';
import type { Accumulator } from './accumulator.ts';
import type { FieldSummary } from './summary.ts';

/** Booleans, bytes, arrays and objects, which are only counted. */
export class Others implements Accumulator {
  readonly #type: FieldType;

  constructor(type: FieldType) {
    this.#type = type;
  }

  read(run: Run, { view }: TextBuffer, tag: number): void {
    const { length, starts, ends } = run;
    const isBoolean = this.#type === 'boolean';
    for (let at = 0; at < length; at++) {
      // In any letter case, true and false differ in length.
      if (isBoolean) hashNumber(ends[at] - starts[at], tag);
      else hashBytes(view, starts[at], ends[at], tag);
      keepHash(run, at);
    }
  }

  add(): void {}

  state(): void {}

  merge(): void {}

  valueOf(text: string): Value {
    return parsePlain(text, this.#type);
  }

  summary({ table }: Frequencies, tag: number): Partial<FieldSummary> {
    if (this.#type !== 'boolean') return {};
    const seen = new Set<Value>();
    for (let entry = 0; entry < table.size; entry++)
      if (table.tagOf(entry) === tag)
        seen.add(this.valueOf(table.text.decode(table.startOf(entry), table.endOf(entry))));
    return { min: !seen.has(false), max: seen.has(true) };
  }
}
