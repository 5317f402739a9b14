import { type Column, NULL_BOUND, TextColumn } from '@decant/core';
import { writeValueCell } from '../encoding/cells.ts';
import type { SpanWriter } from '../spill/span.ts';
import { withRoom } from '../spill/with-room.ts';
import type { Collector } from './collector.ts';

export function isNullAt(column: Column, row: number): boolean {
  if (!(column instanceof TextColumn) || column.type === 'json') return column.get(row) === null;
  const at = column.first + row * column.step;
  return column.holdsStrings ? column.bounds[at] === NULL_BOUND : column.bounds[at] === column.bounds[at + 1];
}

export class Count implements Collector {
  readonly #countsNulls: boolean;
  #counts = new Float64Array();

  constructor(countsNulls: boolean) {
    this.#countsNulls = countsNulls;
  }

  add(column: Column, groups: ArrayLike<number>, groupCount: number): void {
    this.#counts = withRoom(this.#counts, groupCount);
    for (let row = 0; row < groups.length; row++) {
      if (groups[row] >= 0 && (this.#countsNulls || !isNullAt(column, row))) this.#counts[groups[row]]++;
    }
  }

  write(out: SpanWriter, group: number): void {
    writeValueCell(out, this.#counts[group] ?? 0);
  }
}
