import { type Column, cellTextOf, comparableTime, type Field, TextColumn, type Value } from '@decant/core';

/** Each cell's plain text. Numbers keep the trailing zeros that they came with. */
export function plainTexts(cells: Column, field: Field): readonly (string | null)[] {
  const asItIs = cells instanceof TextColumn && ['integer', 'decimal', 'json'].includes(cells.type) && !field.scalars;
  if (asItIs) return (cells.as('string').values() as (string | null)[]).map((text) => text || null);
  // Quoted even among scalars, or "1" and 1 would become the same.
  const quoted = { ...field, scalars: false };
  return cells.values().map((value) => (value === null ? null : cellTextOf(value, quoted)));
}

/** The rows whose values fail a test. Cells of text with fewer than `safeBelow` bytes are known to pass. */
export function rowsWhere(cells: Column, fails: (value: NonNullable<Value>) => boolean, safeBelow = 0): number[] {
  const rows: number[] = [];
  const test = (value: Value, row: number): void => {
    if (value !== null && fails(value)) rows.push(row);
  };
  if (safeBelow === 0 || !(cells instanceof TextColumn)) cells.values().forEach(test);
  else {
    const { bounds, step, length } = cells;
    for (let row = 0, at = cells.first; row < length; row++, at += step) {
      if (bounds[at + 1] - bounds[at] >= safeBelow) test(cells.get(row), row);
    }
  }
  return rows;
}

/** The rows of instants that are outside the years 1 to 9999 once they are in UTC. */
export function rowsBeyondCalendar(cells: Column): number[] {
  const isBeyond = (iso: string): boolean =>
    /^(0001|9999)/.test(iso) && /^(0000|\+)/.test(comparableTime(iso, 'timestamp'));
  return rowsWhere(cells, (value) => isBeyond(value as string), 'yyyy-mm-ddThh:mm:ss+hh:mm'.length);
}

/** The shortest decimal that a float of four bytes stands for. */
export function shortestSingle(number: number): number {
  const single = Math.fround(number);
  for (let digits = 1; digits < 9 && single !== 0; digits++) {
    const short = Number(single.toPrecision(digits));
    if (Math.fround(short) === single) return short;
  }
  return single === 0 ? single : Number(single.toPrecision(9));
}
