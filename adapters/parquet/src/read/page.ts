import { NULL_BOUND } from '@decant/core';
import type { Encoding, SchemaElement } from 'hyparquet';
import { bitWidthOf } from '../plain.ts';
import { Runs } from './runs.ts';
import { type Slices, type Values, valuesOf } from './values.ts';

/** A leaf of the schema, which has a chunk of pages in each row group. */
export interface LeafColumn {
  readonly element: SchemaElement;
  readonly maxDefinition: number;
  readonly maxRepetition: number;
}

/** A data page of either version, decompressed. */
export interface PageParts {
  /** Its slots: the values, and the nulls and empty lists between them. */
  readonly count: number;
  readonly encoding: Encoding;
  readonly repetitions: Buffer;
  readonly definitions: Buffer;
  readonly values: Buffer;
}

const LEVELS_AT_ONCE = 8192;

/** How many slots hold a value. */
function countOf(definitions: Int32Array, maxDefinition: number): number {
  let count = 0;
  for (let index = 0; index < definitions.length; index++) {
    if (definitions[index] === maxDefinition) count++;
    else if (definitions[index] > maxDefinition) throw new Error('a level is out of range');
  }
  return count;
}

function valuesIn({ count, definitions }: PageParts, maxDefinition: number): number {
  if (maxDefinition === 0) return count;
  const runs = new Runs(definitions, bitWidthOf(maxDefinition));
  let values = 0;
  for (let left = count; left > 0; left -= LEVELS_AT_ONCE) {
    values += countOf(runs.next(Math.min(left, LEVELS_AT_ONCE)), maxDefinition);
  }
  return values;
}

function withNulls(present: Int32Array, definitions: Int32Array): Int32Array {
  const bounds = new Int32Array(definitions.length * 2).fill(NULL_BOUND);
  for (let row = 0, at = 0; row < definitions.length; row++) {
    if (definitions[row] === 0) continue;
    bounds[row * 2] = present[at++];
    bounds[row * 2 + 1] = present[at++];
  }
  return bounds;
}

/** A page that is being read, a few slots at a time. */
export class Page {
  /** The slots that have not been read. */
  left: number;
  readonly #maxDefinition: number;
  readonly #repetitions: Runs;
  readonly #definitions: Runs;
  readonly #values: Values;

  constructor(parts: PageParts, { element, maxDefinition, maxRepetition }: LeafColumn, dictionary?: Slices) {
    this.left = parts.count;
    this.#maxDefinition = maxDefinition;
    this.#repetitions = new Runs(parts.repetitions, bitWidthOf(maxRepetition));
    this.#definitions = new Runs(parts.definitions, bitWidthOf(maxDefinition));
    this.#values = valuesOf(parts.values, valuesIn(parts, maxDefinition), parts.encoding, element, dictionary);
  }

  get bytesEach(): number {
    return this.#values.bytesEach;
  }

  /** The next cells of a column that isn't nested. */
  cells(count: number): Slices {
    const { definitions, values } = this.#next(count);
    return values.bounds.length === count * 2 ? values : { ...values, bounds: withNulls(values.bounds, definitions) };
  }

  /** The levels of the next slots, and the values that are in them. */
  slots(count: number): { repetitions: Int32Array; definitions: Int32Array; values: Slices } {
    return { repetitions: this.#repetitions.next(count), ...this.#next(count) };
  }

  #next(count: number): { definitions: Int32Array; values: Slices } {
    this.left -= count;
    const definitions = this.#definitions.next(count);
    const bounds = this.#values.next(countOf(definitions, this.#maxDefinition));
    return { definitions, values: { text: this.#values.text, bounds } };
  }
}
