import type { Field } from '../field.ts';
import type { DataRecord, Row, Value } from '../values/value.ts';
import type { Column } from './column.ts';

type RecordMaker = (columns: readonly (readonly Value[])[], row: number) => DataRecord;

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

export function rowsOf(columns: readonly Column[], length: number): Row[] {
  const values = columns.map((column) => column.values());
  const rows = new Array<Row>(length);
  for (let row = 0; row < length; row++) {
    const cells = new Array<Value>(values.length);
    for (let index = 0; index < values.length; index++) cells[index] = values[index][row];
    rows[row] = cells;
  }
  return rows;
}
