import type { Batch, Field, Origin, StepRun } from '@decant/core';
import { badRowsOf } from './bad-rows.ts';
import { type KeyField, Keys } from './encoding/keys.ts';
import { Origins } from './encoding/origins.ts';
import { HeldBatches } from './spill/held-batches.ts';
import { KeyTable } from './spill/key-table.ts';
import { LastKey } from './spill/last-key.ts';
import { Sorter } from './spill/sorter.ts';
import { type Span, SpanWriter } from './spill/span.ts';
import type { Workspace } from './spill/workspace.ts';

/** A row of a batch whose key another row has, and where that one is. */
export interface Repeat {
  readonly row: number;
  readonly origin: Origin;
  readonly position: number;
}

export interface RepeatRules {
  readonly by: readonly (string | KeyField)[];
  /** Which of the rows with one key is not a repeat. */
  readonly keep: 'first' | 'last';
  /** A key with a null in it equals no other. */
  readonly skipsNulls?: boolean;
  /** Gives the batch that goes out. The repeats are in order of row. */
  settle(batch: Batch, repeats: readonly Repeat[]): Batch;
}

/** The number of a row that had gone out before rows were held back. */
const PASSED = -1;

/**
 * Finds the rows whose key is repeated. Rows pass straight through while their keys fit in memory. After that, or if
 * the last row is the one to keep, they wait until all keys have been sorted.
 */
export class RepeatsRun implements StepRun {
  readonly fields: readonly Field[];
  readonly #rules: RepeatRules;
  readonly #space: Workspace;
  readonly #keys: Keys;
  readonly #held: HeldBatches;
  /** From a key to a row's number, origin and position. */
  readonly #byKey: Sorter;
  readonly #origins = new Origins();
  readonly #scratch = new SpanWriter();
  #seen: KeyTable | undefined;

  constructor(fields: readonly Field[], rules: RepeatRules, space: Workspace) {
    this.fields = fields;
    this.#rules = rules;
    this.#space = space;
    this.#keys = new Keys(fields, rules.by);
    this.#held = new HeldBatches(space, fields);
    this.#byKey = new Sorter(space);
    this.#seen = rules.keep === 'first' ? new KeyTable() : undefined;
  }

  process(batch: Batch): Batch {
    this.#keys.load(batch.columns);
    if (this.#seen && this.#seen.bytes >= this.#space.memory) this.#startHolding(this.#seen);
    return this.#seen ? this.#pass(batch, this.#seen) : this.#hold(batch);
  }

  async *finish(): AsyncGenerator<Batch> {
    const next = await (await this.#findRepeats()).sorted();
    let entry = next();
    let repeated = entry?.key.shiftNumber() ?? Number.POSITIVE_INFINITY;
    for await (const [batch, firstRow] of this.#held.replay()) {
      const repeats: Repeat[] = [];
      while (entry && repeated < firstRow + batch.length) {
        repeats.push(this.#repeat(repeated - firstRow, entry.value));
        entry = next();
        repeated = entry?.key.shiftNumber() ?? Number.POSITIVE_INFINITY;
      }
      yield this.#rules.settle(batch, repeats);
    }
  }

  close(): void {
    this.#seen = undefined;
    this.#byKey.free();
    this.#space.close();
  }

  #pass(batch: Batch, seen: KeyTable): Batch {
    const origin = this.#origins.add(batch);
    const repeats: Repeat[] = [];
    for (let row = 0; row < batch.length; row++) {
      const key = this.#keys.at(row);
      if (this.#keys.hasNull && this.#rules.skipsNulls) continue;
      const known = seen.size;
      const id = seen.add(key, this.#scratch.clear().number(origin).number(batch.positions[row]).span());
      if (id < known) repeats.push(this.#repeat(row, seen.entry(id).value));
    }
    return this.#rules.settle(batch, repeats);
  }

  #startHolding(seen: KeyTable): void {
    for (let id = 0; id < seen.size; id++) {
      const { key, value } = seen.entry(id);
      this.#byKey.add(key, this.#scratch.clear().number(PASSED).append(value).span());
    }
    this.#seen = undefined;
  }

  #hold(batch: Batch): Batch {
    const origin = this.#origins.add(batch);
    const firstRow = this.#held.add(batch);
    for (let row = 0; row < batch.length; row++) {
      const key = this.#keys.at(row);
      if (this.#keys.hasNull && this.#rules.skipsNulls) continue;
      const value = this.#scratch.clear().number(firstRow + row);
      this.#byKey.add(key, value.number(origin).number(batch.positions[row]).span());
    }
    return badRowsOf(batch, this.fields);
  }

  /** From the number of each repeat to the place of another row with its key. */
  async #findRepeats(): Promise<Sorter> {
    const repeats = new Sorter(this.#space);
    const next = await this.#byKey.sorted();
    const lastKey = new LastKey();
    const keepsLast = this.#rules.keep === 'last';
    const keptPlace = new SpanWriter();
    let keptRow = PASSED;
    for (let entry = next(); entry; entry = next()) {
      const row = entry.value.shiftNumber();
      const isFirst = lastKey.moveTo(entry.key);
      if (!isFirst) {
        const repeat = this.#scratch.clear().number(keepsLast ? keptRow : row);
        repeats.add(repeat.span(), keepsLast ? entry.value : keptPlace.span());
      } else keptPlace.clear().append(entry.value);
      keptRow = row;
      if (this.#space.tick(entry)) await this.#space.pause();
    }
    this.#byKey.free();
    return repeats;
  }

  #repeat(row: number, place: Span): Repeat {
    return { row, origin: this.#origins.at(place.shiftNumber()), position: place.shiftNumber() };
  }
}
