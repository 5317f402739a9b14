import type { Batch, Control, Field, SourceStream } from '@decant/core';
import { ComparedColumn } from './compared-column.ts';
import type { Leftovers } from './leftovers.ts';

export interface DiffSide {
  readonly dataset: string;
  readonly rowCount: number;
  /** What positions in it count. */
  readonly unit: 'line' | 'row';
  /** The fields that the other lacks. */
  readonly ownFields: readonly string[];
}

/** One dataset as it is being read. */
export class Side {
  rowCount = 0;
  unit: DiffSide['unit'] = 'row';
  isDone = false;
  readonly batches: AsyncGenerator<Batch>;
  readonly #input: SourceStream;
  readonly #indexes: readonly number[];
  readonly #columns: readonly ComparedColumn[];
  #positions: ArrayLike<number> = [];
  /** The next row of the current batch. */
  #row = 0;

  constructor(input: SourceStream, indexes: readonly number[], partners: readonly Field[], control: Control) {
    this.#input = input;
    this.#indexes = indexes;
    this.#columns = indexes.map((index, place) => new ComparedColumn(input.fields[index], partners[place]));
    this.batches = input.batches(control);
  }

  get hasRow(): boolean {
    return this.#row < this.#positions.length;
  }

  /** Reads on, if it has used up its batch. */
  async fill(): Promise<void> {
    while (!this.hasRow && !this.isDone) {
      const { done, value: batch } = await this.batches.next();
      this.isDone = done === true;
      if (done) return;
      for (const [place, index] of this.#indexes.entries()) this.#columns[place].load(batch.columns[index]);
      this.#positions = batch.positions;
      this.#row = 0;
      this.rowCount += batch.length;
      this.unit = batch.origin.unit;
    }
  }

  /** Passes the next row of both sides, if they are equal. */
  skipIfEqual(other: Side): boolean {
    if (!this.hasRow || !other.hasRow) return false;
    const columns = this.#columns;
    for (let place = 0; place < columns.length; place++)
      if (!columns[place].equals(this.#row, other.#columns[place], other.#row)) return false;
    this.#row++;
    other.#row++;
    return true;
  }

  /** Moves its next row to the leftovers, and says whether that cancelled one there. */
  setAside(leftovers: Leftovers, sign: 1 | -1, keyIndexes: readonly number[]): boolean {
    const row = this.#row++;
    const cells = this.#columns.map((column) => column.at(row));
    const key = keyIndexes.length === 0 ? '' : JSON.stringify(keyIndexes.map((index) => cells[index]));
    return leftovers.add(key, JSON.stringify(cells), sign, this.#positions[row]);
  }

  async summary(ownFields: readonly string[]): Promise<DiffSide> {
    return { dataset: (await this.#input.names()).label, rowCount: this.rowCount, unit: this.unit, ownFields };
  }
}

/**
 * Rows in the same order cancel without becoming strings. Where they differ, the sides take turns to set one aside, but
 * a side whose row cancels a leftover is behind, and goes again until the two are back in step.
 */
export async function cancelRows(
  first: Side,
  second: Side,
  leftovers: Leftovers,
  keyIndexes: readonly number[],
): Promise<void> {
  let isFirstsTurn = true;
  const canGoOn = (): boolean => (first.hasRow ? second.hasRow || second.isDone : second.hasRow && first.isDone);
  while (!first.isDone || !second.isDone) {
    await first.fill();
    await second.fill();
    while (canGoOn()) {
      if (first.skipIfEqual(second)) continue;
      const side = second.isDone || (isFirstsTurn && !first.isDone) ? first : second;
      if (!side.setAside(leftovers, side === first ? -1 : 1, keyIndexes)) isFirstsTurn = !isFirstsTurn;
    }
    await leftovers.makeRoom();
  }
}
