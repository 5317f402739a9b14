import { type BadRowSummary, BadRowTally, type Batch } from '@decant/core';

export interface RowTallyState {
  readonly rowCount: number;
  readonly unit: 'line' | 'row';
  readonly badRows: BadRowSummary;
}

/** Counts the rows of a reading, good and bad. */
export class RowTally {
  rowCount = 0;
  unit: RowTallyState['unit'] = 'row';
  readonly badRows = new BadRowTally();

  add(batch: Batch): void {
    this.rowCount += batch.length;
    this.unit = batch.origin.unit;
    this.badRows.add(batch);
  }

  state(): RowTallyState {
    return { rowCount: this.rowCount, unit: this.unit, badRows: this.badRows.summary };
  }

  merge(later: RowTallyState): void {
    this.rowCount += later.rowCount;
    if (later.rowCount + later.badRows.count > 0) this.unit = later.unit;
    this.badRows.merge(later.badRows);
  }
}
