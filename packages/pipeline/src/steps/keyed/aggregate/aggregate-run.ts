import { Batch, checkFields, type Field, type StepRun } from '@decant/core';
import { badRowsOf } from '../bad-rows.ts';
import { rowWriter } from '../encoding/cells.ts';
import { ColumnBuilder } from '../encoding/column-builder.ts';
import { Keys } from '../encoding/keys.ts';
import { NO_BYTES } from '../spill/entries.ts';
import { ABSENT, KeyTable } from '../spill/key-table.ts';
import { LastKey } from '../spill/last-key.ts';
import { Sorter } from '../spill/sorter.ts';
import { type Span, SpanWriter } from '../spill/span.ts';
import type { Workspace } from '../spill/workspace.ts';
import type { Measure } from './collector.ts';
import { Groups } from './groups.ts';
import { type Formula, keyMeasureOf, measureOf } from './measures.ts';

/**
 * Groups are computed in memory until it is full. The rows of any later group are sorted by key, and computed a batch
 * at a time at the end. Either way a group sees its rows in order, so the results are the same.
 */
export class AggregateRun implements StepRun {
  readonly fields: readonly Field[];
  readonly #measures: readonly Measure[];
  /** The input's fields that the measures read. */
  readonly #used: readonly Field[];
  readonly #usedIndexes: readonly number[];
  readonly #space: Workspace;
  readonly #keys: Keys;
  /** From a key to a row's number and its cells. */
  readonly #overflow: Sorter;
  readonly #scratch = new SpanWriter();
  #table = new KeyTable();
  #groups: Groups;
  #isFull = false;
  #rowCount = 0;

  constructor(input: readonly Field[], by: readonly string[], formulas: readonly Formula[], space: Workspace) {
    this.#measures = [
      ...by.map((name) => keyMeasureOf(name, input)),
      ...formulas.map((formula) => measureOf(formula, input)),
    ];
    this.fields = checkFields(this.#measures.map(({ field }) => field));
    this.#used = [...new Set(this.#measures.flatMap(({ from }) => from ?? []))];
    this.#usedIndexes = this.#used.map((field) => input.indexOf(field));
    this.#space = space;
    this.#keys = new Keys(input, by);
    this.#overflow = new Sorter(space);
    this.#groups = new Groups(this.#measures, this.#used, space);
    // The whole table is a group even if it has no rows.
    if (by.length === 0) this.#groups.count = this.#table.add(NO_BYTES) + 1;
  }

  process(batch: Batch): Batch {
    const columns = this.#usedIndexes.map((index) => batch.columns[index]);
    const writeRow = this.#isFull ? rowWriter(this.#used, columns) : undefined;
    const groups = new Int32Array(batch.length);
    this.#keys.load(batch.columns);
    for (let row = 0; row < groups.length; row++, this.#rowCount++) {
      const key = this.#keys.at(row);
      groups[row] = writeRow ? this.#table.find(key) : this.#table.add(key);
      if (writeRow && groups[row] === ABSENT) {
        this.#overflow.add(key, writeRow(this.#scratch.clear().number(this.#rowCount), row).span());
      }
    }
    this.#groups.count = this.#table.size;
    this.#groups.add(columns, groups);
    this.#isFull ||= this.#table.bytes + this.#groups.bytes >= this.#space.memory;
    return badRowsOf(batch, this.fields);
  }

  async *finish(): AsyncGenerator<Batch> {
    this.#table = new KeyTable();
    await this.#groups.settle();
    let group = 0;
    yield* this.#batchesOf(() => (group < this.#groups.count ? this.#groups.rowOf(group++) : undefined));
    const next = await (await this.#computeOverflow()).sorted();
    yield* this.#batchesOf(() => next()?.value);
  }

  close(): void {
    this.#renewGroups();
    this.#table = new KeyTable();
    this.#overflow.free();
    this.#space.close();
  }

  #renewGroups(): Groups {
    this.#groups.close();
    this.#groups = new Groups(this.#measures, this.#used, this.#space);
    return this.#groups;
  }

  /** From the number of each group's first row to its result. */
  async #computeOverflow(): Promise<Sorter> {
    const results = new Sorter(this.#space);
    const next = await this.#overflow.sorted();
    const builder = new ColumnBuilder(this.#used);
    const lastKey = new LastKey();
    let entry = next();
    let beginsGroup = entry !== undefined && lastKey.moveTo(entry.key);
    while (entry) {
      const groups = this.#renewGroups();
      const firstRows: number[] = [];
      // One batch of rows, and more for as long as its last group goes on.
      do {
        const ids: number[] = [];
        const endsAtGroup = firstRows.length > 0;
        for (let isFull = false; entry && !isFull && !(endsAtGroup && beginsGroup); ) {
          const row = entry.value.shiftNumber();
          if (beginsGroup) groups.count = firstRows.push(row);
          ids.push(groups.count - 1);
          isFull = builder.add(entry.value);
          entry = next();
          beginsGroup = entry !== undefined && lastKey.moveTo(entry.key);
        }
        groups.add(builder.take(), Int32Array.from(ids));
        await this.#space.pause();
      } while (entry && !beginsGroup);
      await groups.settle();
      for (let group = 0; group < groups.count; group++) {
        results.add(this.#scratch.clear().number(firstRows[group]).span(), groups.rowOf(group));
      }
    }
    this.#overflow.free();
    return results;
  }

  async *#batchesOf(nextRow: () => Span | undefined): AsyncGenerator<Batch> {
    const builder = new ColumnBuilder(this.fields);
    for (let row = nextRow(); row; ) {
      for (let isFull = false; row && !isFull; row = nextRow()) isFull = builder.add(row);
      const positions = new Array<number>(builder.length).fill(0);
      yield new Batch(this.fields, { positions, columns: builder.take(), origin: { unit: 'row' } });
      await this.#space.pause();
    }
  }
}
