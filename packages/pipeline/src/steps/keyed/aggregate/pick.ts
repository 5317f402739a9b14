import type { Column, Field } from '@decant/core';
import { CellWriter, writeValueCell } from '../encoding/cells.ts';
import { Keys } from '../encoding/keys.ts';
import { compareKeys, SpanWriter } from '../spill/span.ts';
import type { Collector } from './collector.ts';
import { isNullAt } from './count.ts';
import { GroupBytes } from './group-bytes.ts';

/** `key` is the first cell even if it is null. The others pass over nulls. */
export type PickRule = 'key' | 'first' | 'last' | 'min' | 'max';

/** Chooses one of each group's cells, and keeps its spelling. */
export class Pick implements Collector {
  readonly #field: Field;
  readonly #rule: PickRule;
  readonly #keys: Keys;
  readonly #cells = new GroupBytes();
  readonly #ranks = new GroupBytes();
  readonly #cell = new SpanWriter();

  constructor(field: Field, rule: PickRule) {
    this.#field = field;
    this.#rule = rule;
    this.#keys = new Keys([field], [{ field: field.name, isDescending: rule === 'max' }]);
  }

  get bytes(): number {
    return this.#cells.bytes + this.#ranks.bytes;
  }

  add(column: Column, groups: ArrayLike<number>): void {
    const cells = new CellWriter(column, this.#field.type);
    this.#keys.load([column]);
    for (let row = 0; row < groups.length; row++) {
      if (groups[row] < 0 || !this.#wins(column, row, groups[row])) continue;
      cells.write(this.#cell.clear(), row);
      this.#cells.set(groups[row], this.#cell.span());
    }
  }

  write(out: SpanWriter, group: number): void {
    if (this.#cells.has(group)) out.append(this.#cells.get(group));
    else writeValueCell(out, null);
  }

  #wins(column: Column, row: number, group: number): boolean {
    if (this.#rule === 'key') return !this.#cells.has(group);
    if (this.#rule === 'first') return !this.#cells.has(group) && !isNullAt(column, row);
    if (this.#rule === 'last') return !isNullAt(column, row);
    const rank = this.#keys.at(row);
    if (this.#keys.hasNull || (this.#ranks.has(group) && compareKeys(rank, this.#ranks.get(group)) >= 0)) return false;
    this.#ranks.set(group, rank);
    return true;
  }
}
