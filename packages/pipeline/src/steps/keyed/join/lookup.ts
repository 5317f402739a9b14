import { Entry, NO_BYTES, writeEntry } from '../spill/entries.ts';
import { ABSENT, KeyTable } from '../spill/key-table.ts';
import type { Sorter } from '../spill/sorter.ts';
import { type Span, SpanWriter } from '../spill/span.ts';

/** A row's share of the lists. */
const BYTES_PER_ROW = 32;

/** Rows by key, in memory. They are numbered from 0, and those with one key are chained in their order. */
export class Lookup {
  readonly #keys = new KeyTable();
  readonly #rows = new SpanWriter();
  readonly #entry = new Entry();
  /** By key. */
  readonly #firsts: number[] = [];
  readonly #lasts: number[] = [];
  /** By row. */
  readonly #offsets: number[] = [];
  readonly #nexts: number[] = [];

  get bytes(): number {
    return this.#keys.bytes + this.#rows.length + this.#offsets.length * BYTES_PER_ROW;
  }

  add(key: Span, cells: Span): void {
    const id = this.#keys.add(key);
    const row = this.#offsets.push(writeEntry(this.#rows, NO_BYTES, cells)) - 1;
    this.#nexts.push(ABSENT);
    if (id === this.#firsts.length) this.#firsts.push(row);
    else this.#nexts[this.#lasts[id]] = row;
    this.#lasts[id] = row;
  }

  first(key: Span): number {
    const id = this.#keys.find(key);
    return id === ABSENT ? ABSENT : this.#firsts[id];
  }

  after(row: number): number {
    return this.#nexts[row];
  }

  cellsOf(row: number): Span {
    return this.#entry.read(this.#rows.view, this.#offsets[row]).value;
  }

  copyTo(sorter: Sorter): void {
    for (const [id, first] of this.#firsts.entries()) {
      for (let row = first; row !== ABSENT; row = this.after(row))
        sorter.add(this.#keys.entry(id).key, this.cellsOf(row));
    }
  }
}
