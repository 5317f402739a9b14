import { isDeepStrictEqual } from 'node:util';
import { type Column, type Field, joinColumns } from '@decant/core';
import type { Basis, Records } from './records.ts';

/** The records that came from one batch: their rows among all, and their indexes in it. */
interface Share {
  readonly rows: number[];
  readonly indexes: number[];
}

/** An array, an object or bytes may have been edited in place. */
function isSame(cell: unknown, given: unknown, { type }: Field): boolean {
  if (!Object.is(cell, given)) return false;
  return typeof cell !== 'object' || cell === null || (type !== 'json' && type !== 'binary');
}

/** The rows of batches that some records came from, in the records' order. */
export class SourceRows {
  readonly positions: ArrayLike<number>;
  readonly #shares = new Map<Basis | undefined, Share>();
  /** Where each record is when the shares stand one after another. */
  readonly #order: number[] = [];
  readonly #isWholeBatch: boolean;

  constructor({ bases, indexes }: Records) {
    for (let row = 0; row < bases.length; row++) {
      let share = this.#shares.get(bases[row]);
      if (!share) {
        share = { rows: [], indexes: [] };
        this.#shares.set(bases[row], share);
      }
      share.rows.push(row);
      share.indexes.push(indexes[row]);
    }
    const only = this.#shares.size === 1 ? bases[0]?.batch : undefined;
    this.#isWholeBatch = indexes.length === only?.length && indexes.every((index, row) => index === row);
    this.positions =
      only && this.#isWholeBatch
        ? only.positions
        : indexes.map((index, row) => bases[row]?.batch.positions[index] ?? 0);
    if (this.#shares.size === 1) return;
    this.#order = new Array<number>(bases.length);
    let place = 0;
    for (const { rows } of this.#shares.values()) for (const row of rows) this.#order[row] = place++;
  }

  /** The field's column, with its spelling, if these cells are the very ones that the records were given. */
  columnOf(field: Field, cells: readonly unknown[]): Column | undefined {
    const parts: Column[] = [];
    for (const [basis, { rows, indexes }] of this.#shares) {
      const place = basis?.places.get(field.name);
      if (!basis || place === undefined || !isDeepStrictEqual(basis.batch.fields[place], field)) return undefined;
      const given = basis.given[place];
      if (!rows.every((row, at) => isSame(cells[row], given[indexes[at]], field))) return undefined;
      parts.push(this.#isWholeBatch ? basis.batch.columns[place] : basis.batch.columns[place].take(indexes));
    }
    return parts.length === 1 ? parts[0] : joinColumns(parts).take(this.#order);
  }
}
