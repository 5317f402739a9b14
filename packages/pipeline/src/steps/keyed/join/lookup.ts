import { Entry, NO_BYTES, writeEntry } from '../spill/entries.ts';
import { ABSENT, KeyTable } from '../spill/key-table.ts';
import type { Sorter } from '../spill/sorter.ts';
import { type Span, SpanWriter } from '../spill/span.ts';
import { withRoom } from '../spill/with-room.ts';

/** A row's share of the lists. */
const BYTES_PER_ROW = 32;

/** Rows by key, in memory. They are numbered from 0, and those with one key are chained in their order. */
export class Lookup {
  readonly #keys = new KeyTable();
  readonly #rows = new SpanWriter();
  readonly #entry = new Entry();
  /** By key. */
  #firsts = new Int32Array();
  #lasts = new Int32Array();
  /** By row. */
  #offsets = new Int32Array();
  #nexts = new Int32Array();
  #rowCount = 0;

  get bytes(): number {
    return this.#keys.bytes + this.#rows.length + this.#rowCount * BYTES_PER_ROW;
  }

  add(key: Span, cells: Span): void {
    const known = this.#keys.size;
    const id = this.#keys.add(key);
    const row = this.#rowCount++;
    this.#firsts = withRoom(this.#firsts, id + 1);
    this.#lasts = withRoom(this.#lasts, id + 1);
    this.#offsets = withRoom(this.#offsets, row + 1);
    this.#nexts = withRoom(this.#nexts, row + 1);
    this.#offsets[row] = writeEntry(this.#rows, NO_BYTES, cells);
    this.#nexts[row] = ABSENT;
    if (id === known) this.#firsts[id] = row;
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
    for (let id = 0; id < this.#keys.size; id++) {
      for (let row = this.#firsts[id]; row !== ABSENT; row = this.after(row))
        sorter.add(this.#keys.entry(id).key, this.cellsOf(row));
    }
  }
}
