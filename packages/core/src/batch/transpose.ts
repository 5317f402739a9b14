import type { Field } from '../field.ts';
import type { DataRecord, Row, Value } from '../values/value.ts';
import type { RawBatch } from './raw-batch.ts';
import { TextColumn } from './text-column.ts';

type RecordMaker = (columns: readonly (readonly Value[])[], row: number) => DataRecord;

const CELLS_IN_SLICE = 4096;
const LEAST_ROWS_IN_SLICE = 64;
const makers = new WeakMap<readonly Field[], RecordMaker>();

/** An object literal is several times faster than adding keys in a loop, so one is compiled per list of fields. */
function recordMakerFor(fields: readonly Field[]): RecordMaker {
  let maker = makers.get(fields);
  if (!maker) {
    const entries = fields.map(({ name }, index) => {
      const key = JSON.stringify(name);
      // Written plainly, this key would set the prototype.
      return `${name === '__proto__' ? `[${key}]` : key}: columns[${index}][row]`;
    });
    maker = new Function('columns', 'row', `return {${entries.join(',')}}`) as RecordMaker;
    makers.set(fields, maker);
  }
  return maker;
}

/** `values` has a list of cells for each field. */
export function recordsOf(
  fields: readonly Field[],
  values: readonly (readonly Value[])[],
  length: number,
): DataRecord[] {
  const make = recordMakerFor(fields);
  const records = new Array<DataRecord>(length);
  for (let row = 0; row < length; row++) records[row] = make(values, row);
  return records;
}

export function rowsOf(values: readonly (readonly Value[])[], length: number): Row[] {
  const rows = new Array<Row>(length);
  for (let row = 0; row < length; row++) {
    const cells = new Array<Value>(values.length);
    for (let index = 0; index < values.length; index++) cells[index] = values[index][row];
    rows[row] = cells;
  }
  return rows;
}

/** Makes values a few rows at a time, so that most are dead, and cost nothing, when the garbage is collected. */
export function* inSlices<Item>(
  { columns, positions }: RawBatch,
  make: (values: readonly (readonly Value[])[], length: number) => Item[],
): Generator<Item[]> {
  const step = Math.max(LEAST_ROWS_IN_SLICE, Math.floor(CELLS_IN_SLICE / columns.length));
  const ready = columns.map((column) => (column instanceof TextColumn ? column : column.values()));
  for (let row = 0; row < positions.length; row += step) {
    const length = Math.min(step, positions.length - row);
    const valuesOf = (cells: TextColumn | readonly Value[]): Value[] =>
      cells instanceof TextColumn ? cells.every(1, row, length).values() : cells.slice(row, row + length);
    yield make(ready.map(valuesOf), length);
  }
}
