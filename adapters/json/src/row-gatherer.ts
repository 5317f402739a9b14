import { type BadRow, type Grid, gridOf, type JsonValue, parseJson } from '@decant/core';
import type { Gatherer } from './gatherer.ts';
import type { Tokens } from './tokens.ts';

/** Gathers items that are not objects: arrays as rows of cells, or bare values as rows of one. */
export class RowGatherer implements Gatherer<Grid> {
  readonly isFull = false;
  readonly #expectsArrays: boolean;
  #rows: JsonValue[][] = [];

  constructor(expectsArrays: boolean) {
    this.#expectsArrays = expectsArrays;
  }

  scan(tokens: Tokens, start: number): number {
    return tokens.skipValue(start);
  }

  keep({ text }: Tokens, start: number, end: number): string | undefined {
    const value = parseJson(text.decode(start, end));
    if (!this.#expectsArrays) this.#rows.push([value]);
    else if (Array.isArray(value)) this.#rows.push(value);
    else return 'It is not an array, as the first row is.';
    return undefined;
  }

  flush(_: Tokens, positions: number[], badRows: BadRow[]): Grid {
    const grid = gridOf(this.#rows, positions, badRows);
    this.#rows = [];
    return grid;
  }
}
