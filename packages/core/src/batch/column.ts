import type { Value } from '../values/value.ts';

/** The cells of one field in one batch. */
export interface Column {
  readonly length: number;
  /** The cells as their source had them, while no step has changed them. */
  readonly original?: Column | undefined;
  get(row: number): Value;
  values(): readonly Value[];
  /** The given rows, in that order. Row -1 gives null. */
  take(rows: ArrayLike<number>): Column;
}

/** A column of JavaScript values, such as a step makes for `Batch.withColumns`. */
export class ValueColumn implements Column {
  readonly #values: readonly Value[];
  readonly original: Column | undefined;

  constructor(values: readonly Value[], original?: Column) {
    this.#values = values;
    this.original = original;
  }

  get length(): number {
    return this.#values.length;
  }

  get(row: number): Value {
    return this.#values[row];
  }

  values(): readonly Value[] {
    return this.#values;
  }

  take(rows: ArrayLike<number>): ValueColumn {
    const values = Array.from(rows, (row) => (row < 0 ? null : this.#values[row]));
    return new ValueColumn(values, this.original?.take(rows));
  }
}

export function nullColumn(length: number): Column {
  return new ValueColumn(new Array<Value>(length).fill(null));
}

/** The numbers from `start` up to, but not including, `end`. */
export function range(start: number, end: number): number[] {
  const numbers = new Array<number>(Math.max(0, end - start));
  for (let index = 0; index < numbers.length; index++) numbers[index] = start + index;
  return numbers;
}
