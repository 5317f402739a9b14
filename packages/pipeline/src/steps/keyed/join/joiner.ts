import { type Batch, type Field, indexOfField, namesOf } from '@decant/core';
import type { Table } from '../../../graph/table.ts';
import { badRowsOf } from '../bad-rows.ts';
import { rowWriter, writeValueCell } from '../encoding/cells.ts';
import { ColumnBuilder } from '../encoding/column-builder.ts';
import { Keys } from '../encoding/keys.ts';
import { HeldBatches } from '../spill/held-batches.ts';
import { ABSENT } from '../spill/key-table.ts';
import { Sorter } from '../spill/sorter.ts';
import { type Span, SpanWriter } from '../spill/span.ts';
import type { Workspace } from '../spill/workspace.ts';
import { Lookup } from './lookup.ts';
import { mergeKeys } from './merge-keys.ts';

const LEAST_BATCH_ROWS = 64;

export interface JoinPlan {
  readonly left: Table;
  readonly right: Table;
  readonly leftKey: readonly string[];
  readonly rightKey: readonly string[];
  /** The right table's fields that are added. */
  readonly taken: readonly string[];
  /** The left table's, and then one for each that is taken. */
  readonly fields: readonly Field[];
  readonly keepsUnmatched: boolean;
  /** To throw if both tables have a key with no null. */
  readonly mismatch: Error | undefined;
}

/** Gives the cells of a left row's next match, or nothing once it has no more. Rows are asked for in order. */
type Matches = (row: number) => Span | undefined;

/**
 * Reads the right table first. If it fits in memory, left rows pass straight through. If not, they wait while the keys
 * of both tables are sorted and paired.
 */
export class Joiner {
  readonly #plan: JoinPlan;
  readonly #space: Workspace;
  readonly #added: readonly Field[];
  readonly #builder: ColumnBuilder;
  readonly #leftKeys: Keys;
  readonly #nulls = new SpanWriter();
  readonly #scratch = new SpanWriter();
  #hasRightKey = false;

  constructor(plan: JoinPlan, space: Workspace) {
    this.#plan = plan;
    this.#space = space;
    this.#added = plan.fields.slice(plan.left.fields.length);
    this.#builder = new ColumnBuilder(this.#added);
    this.#leftKeys = new Keys(plan.left.fields, plan.leftKey);
    for (const _ of this.#added) writeValueCell(this.#nulls, null);
  }

  async *batches(): AsyncGenerator<Batch> {
    try {
      const right = yield* this.#readRight();
      yield* right instanceof Lookup ? this.#lookUp(right) : this.#sortAndPair(right);
    } finally {
      this.#space.close();
    }
  }

  async *#readRight(): AsyncGenerator<Batch, Lookup | Sorter> {
    const { right, rightKey, taken, fields } = this.#plan;
    const keys = new Keys(right.fields, rightKey);
    const indexes = taken.map((name) => indexOfField(namesOf(right.fields), name));
    let rows: Lookup | Sorter = new Lookup();
    for await (const batch of right.batches) {
      if (batch.badRows.length > 0) yield badRowsOf(batch, fields);
      const columns = indexes.map((index) => batch.columns[index]);
      const writeRow = rowWriter(this.#added, columns);
      keys.load(batch.columns);
      for (let row = 0; row < batch.length; row++) {
        const key = keys.at(row);
        if (keys.hasNull) continue;
        this.#hasRightKey = true;
        rows.add(key, writeRow(this.#scratch.clear(), row).span());
      }
      if (rows instanceof Lookup && rows.bytes >= this.#space.memory) {
        const sorter = new Sorter(this.#space);
        rows.copyTo(sorter);
        rows = sorter;
      }
    }
    return rows;
  }

  #leftKeyAt(row: number): Span {
    const key = this.#leftKeys.at(row);
    if (this.#plan.mismatch && this.#hasRightKey && !this.#leftKeys.hasNull) throw this.#plan.mismatch;
    return key;
  }

  async *#lookUp(lookup: Lookup): AsyncGenerator<Batch> {
    for await (const batch of this.#plan.left.batches) {
      this.#leftKeys.load(batch.columns);
      let current = ABSENT;
      let match = ABSENT;
      yield* this.#joined(batch, (row) => {
        match = row === current ? lookup.after(match) : lookup.first(this.#leftKeyAt(row));
        current = row;
        return match === ABSENT ? undefined : lookup.cellsOf(match);
      });
    }
  }

  async *#sortAndPair(right: Sorter): AsyncGenerator<Batch> {
    const { left, fields } = this.#plan;
    const held = new HeldBatches(this.#space, left.fields);
    const rowNumbers = new Sorter(this.#space);
    for await (const batch of left.batches) {
      if (batch.badRows.length > 0) yield badRowsOf(batch, fields);
      this.#leftKeys.load(batch.columns);
      for (let row = 0, number = held.add(batch); row < batch.length; row++, number++) {
        rowNumbers.add(this.#leftKeyAt(row), this.#scratch.clear().number(number).span());
      }
    }
    const next = await (await mergeKeys(rowNumbers, right, this.#space)).sorted();
    let pair = next();
    let isUsed = false;
    for await (const [batch, firstRow] of held.replay()) {
      yield* this.#joined(batch, (row) => {
        if (isUsed) pair = next();
        isUsed = pair?.key.view.getFloat64(pair.key.start) === firstRow + row;
        return isUsed ? pair?.value : undefined;
      });
    }
  }

  /** A row may have any number of matches, so one batch may become many. */
  async *#joined(batch: Batch, nextMatch: Matches): AsyncGenerator<Batch> {
    const { fields, keepsUnmatched } = this.#plan;
    // A batch of few rows may have very large ones, which must not be repeated by the thousand.
    const mostRows = Math.max(batch.length, LEAST_BATCH_ROWS);
    let { badRows } = batch;
    let row = 0;
    let isMatched = false;
    do {
      const rows: number[] = [];
      for (let isFull = false; row < batch.length && !isFull && rows.length < mostRows; ) {
        const cells = nextMatch(row);
        if (cells || (keepsUnmatched && !isMatched)) {
          isFull = this.#builder.add(cells ?? this.#nulls.span());
          rows.push(row);
        }
        isMatched = cells !== undefined;
        if (!isMatched) row++;
      }
      const isWhole = rows.length === batch.length && rows.every((each, index) => each === index);
      const left = isWhole ? batch : batch.take(rows);
      yield left.withColumns(fields, [...left.columns, ...this.#builder.take()]).withBadRows(badRows);
      badRows = [];
      await this.#space.pause();
    } while (row < batch.length);
  }
}
