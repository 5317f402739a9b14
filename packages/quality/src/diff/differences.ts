import type { Leftover } from './leftovers.ts';

/** Values are shown as the text by which they were compared. */
export type Cells = Readonly<Record<string, string | null>>;

/** A row that one dataset has and the other lacks. */
export interface RowDifference {
  /** The line or row in the dataset that has it. */
  readonly position: number;
  /** How many such rows it has beyond the other's. */
  readonly count: number;
  readonly cells: Cells;
}

/** A row whose key both datasets have, and the cells that differ. */
export interface RowChange {
  readonly key: Cells;
  /** In the first dataset, and in the second. */
  readonly positions: readonly [number, number];
  readonly cells: readonly { readonly field: string; readonly from: string | null; readonly to: string | null }[];
}

/** Counts the differences between two datasets, and keeps the first of each sort. */
export class Differences {
  readonly counts = { added: 0, removed: 0, changed: 0 };
  readonly added: RowDifference[] = [];
  readonly removed: RowDifference[] = [];
  readonly changed: RowChange[] = [];
  /** How many rows have a change in each field. */
  readonly changesByField: number[];
  readonly #names: readonly string[];
  readonly #keyIndexes: readonly number[];
  readonly #most: number;

  constructor(names: readonly string[], keyIndexes: readonly number[], most: number) {
    this.#names = names;
    this.#keyIndexes = keyIndexes;
    this.#most = most;
    this.changesByField = names.map(() => 0);
  }

  /** A row has changed if its key is left over exactly once on each side. Otherwise there is no telling which became which. */
  addAll(leftovers: Iterable<Leftover>): void {
    let group: Leftover[] = [];
    let crowdedKey: string | undefined;
    for (const leftover of leftovers) {
      if (group.length > 0 && leftover.key !== group[0].key) this.#addGroup(group.splice(0));
      group.push(leftover);
      if (group.length > 2) crowdedKey = leftover.key;
      if (leftover.key !== crowdedKey) continue;
      for (const each of group) this.#addRow(each);
      group = [];
    }
    this.#addGroup(group);
    for (const rows of [this.added, this.removed]) rows.sort((a, b) => a.position - b.position);
    this.changed.sort((a, b) => a.positions[0] - b.positions[0]);
  }

  #addGroup(group: readonly Leftover[]): void {
    const [before, after] = [-1, 1].map((surplus) => group.find((each) => each.surplus === surplus));
    if (before && after && this.#keyIndexes.length > 0) this.#addChange(before, after);
    else for (const each of group) this.#addRow(each);
  }

  #addRow({ cells, surplus, position }: Leftover): void {
    const sort = surplus > 0 ? 'added' : 'removed';
    this.counts[sort] += Math.abs(surplus);
    if (this[sort].length >= this.#most) return;
    this[sort].push({
      position,
      count: Math.abs(surplus),
      cells: this.#named(JSON.parse(cells), [...this.#names.keys()]),
    });
  }

  #addChange(before: Leftover, after: Leftover): void {
    const [from, to]: (string | null)[][] = [JSON.parse(before.cells), JSON.parse(after.cells)];
    const indexes = [...from.keys()].filter((index) => from[index] !== to[index]);
    for (const index of indexes) this.changesByField[index]++;
    if (this.counts.changed++ >= this.#most) return;
    this.changed.push({
      key: this.#named(from, this.#keyIndexes),
      positions: [before.position, after.position],
      cells: indexes.map((index) => ({ field: this.#names[index], from: from[index], to: to[index] })),
    });
  }

  #named(cells: readonly (string | null)[], indexes: readonly number[]): Cells {
    return Object.fromEntries(indexes.map((index) => [this.#names[index], cells[index]]));
  }
}
