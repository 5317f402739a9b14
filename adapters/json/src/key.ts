import { NULL_BOUND } from '@decant/core';
import type { KeyCells } from './gathered.ts';
import { dropSpaces, unescapeString } from './tidy.ts';
import { KIND } from './tokens.ts';
import { Words } from './words.ts';

const NO_BOUNDS = new Int32Array(0);

/** A key of the records, and its cells in the batch that is being gathered. */
export class Key {
  readonly name: string;
  /** As it was first written, with its quotes. */
  readonly spelling: Words;
  /** The key that came after it last time, and so probably will again. */
  next: Key | undefined;
  /** The last record that had it. */
  seenIn = -1;
  #bounds = NO_BOUNDS;
  #kinds = 0;
  #illFormed: Map<number, string> | undefined;

  constructor(name: string, spelling: Buffer) {
    this.name = name;
    this.spelling = new Words(spelling);
  }

  get isInBatch(): boolean {
    return this.#bounds !== NO_BOUNDS;
  }

  reserve(rows: number): void {
    if (rows * 2 <= this.#bounds.length) return;
    const larger = new Int32Array(rows * 2).fill(NULL_BOUND);
    larger.set(this.#bounds);
    this.#bounds = larger;
  }

  /** `start` and `end` take in a string's quotes. */
  put(row: number, kind: number, start: number, end: number): void {
    if (kind === KIND.null) return;
    const quoteLength = kind & KIND.string;
    this.#kinds |= kind;
    this.#bounds[row * 2] = start + quoteLength;
    this.#bounds[row * 2 + 1] = end - quoteLength;
  }

  tidy(row: number, kind: number, bytes: Buffer): void {
    const bounds = this.#bounds;
    const end = (kind === KIND.string ? unescapeString : dropSpaces)(bytes, bounds[row * 2], bounds[row * 2 + 1]);
    if (typeof end === 'number') bounds[row * 2 + 1] = end;
    else this.#illFormed = (this.#illFormed ?? new Map()).set(row, end);
  }

  /** Hands over the cells, and starts afresh. */
  flush(): KeyCells {
    const cells = { name: this.name, bounds: this.#bounds, kinds: this.#kinds, illFormed: this.#illFormed };
    this.#bounds = NO_BOUNDS;
    this.#kinds = 0;
    this.#illFormed = undefined;
    return cells;
  }
}
