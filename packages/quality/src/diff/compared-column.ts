import { type Column, type Field, TextColumn, type Value } from '@decant/core';
import { type Speller, spellerFor } from './comparable.ts';

/** After this many cells of a batch have been spelt one by one, it is cheaper to spell them all. */
const FEW_CELLS = 32;

function isSameText(a: TextColumn, row: number, b: TextColumn, otherRow: number): boolean {
  const at = a.first + row * a.step;
  const otherAt = b.first + otherRow * b.step;
  const start = a.bounds[at];
  const otherStart = b.bounds[otherAt];
  const length = a.bounds[at + 1] - start;
  if (length !== b.bounds[otherAt + 1] - otherStart) return false;
  // A null has negative bounds, and only in text is it not the same as an empty cell.
  if (length === 0) return !a.holdsStrings || start < 0 === otherStart < 0;
  const { view } = a.text;
  const otherView = b.text.view;
  for (let offset = 0; offset < length; offset += 4) {
    const difference = view.getInt32(start + offset, true) ^ otherView.getInt32(otherStart + offset, true);
    if (difference !== 0) return length - offset < 4 && difference << (32 - (length - offset) * 8) === 0;
  }
  return true;
}

/** One field of one dataset, a batch at a time. */
export class ComparedColumn {
  readonly #spell: Speller;
  /** The same text means the same value in both datasets. */
  readonly #isAlike: boolean;
  #column: Column | undefined;
  #text: TextColumn | undefined;
  #spelt: (string | null)[] | undefined;
  #speltCount = 0;

  constructor(own: Field, other: Field) {
    this.#spell = spellerFor(own, other);
    this.#isAlike = own.type === other.type && own.unit === other.unit;
  }

  load(column: Column): void {
    this.#column = column;
    this.#text = this.#isAlike && column instanceof TextColumn ? column : undefined;
    this.#spelt = undefined;
    this.#speltCount = 0;
  }

  /** A cell as the text by which it is compared. */
  at(row: number): string | null {
    if (this.#spelt) return this.#spelt[row];
    const column = this.#column as Column;
    if (++this.#speltCount > FEW_CELLS) this.#spelt = column.values().map((value) => this.#textOf(value));
    return this.#textOf(column.get(row));
  }

  equals(row: number, other: ComparedColumn, otherRow: number): boolean {
    const text = this.#text;
    const otherText = other.#text;
    if (text && otherText && text.type === otherText.type && isSameText(text, row, otherText, otherRow)) return true;
    return this.at(row) === other.at(otherRow);
  }

  #textOf(value: Value): string | null {
    return value === null ? null : this.#spell(value);
  }
}
