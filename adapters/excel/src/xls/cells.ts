import { CELL_TAG, type Epoch } from '@decant/core';
import { damaged } from '../refusals.ts';
import type { Look } from '../sheet/number-formats.ts';
import type { Recording } from '../sheet/recording.ts';
import { type BiffRecord, RECORD } from './records.ts';
import { type Decode, StringReader } from './string-reader.ts';

/** What the cells of every sheet refer to. */
export interface Globals {
  readonly strings: readonly string[];
  readonly looks: readonly Look[];
  readonly epoch: Epoch;
  readonly decode: Decode | undefined;
}

interface Cell {
  readonly look: Look;
  readonly value: string | number | boolean;
}

const ERRORS: Readonly<Record<number, string>> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};
const RESULT = { string: 0, boolean: 1, error: 2 };
const double = Buffer.alloc(8);

/** Thirty bits of an integer or of a double's top, perhaps in hundredths. */
function rkNumber(bits: number): number {
  double.writeInt32LE(bits & ~3, 4);
  const number = bits & 2 ? bits >> 2 : double.readDoubleLE();
  return bits & 1 ? number / 100 : number;
}

/** Some programs write cells in any order, so they are gathered by row and column first. */
function gather(records: Iterable<BiffRecord>, { strings, looks, decode }: Globals, recording: Recording): Cell[][] {
  const rows: Cell[][] = [];
  const put = (head: Buffer, value: Cell['value'], offset = 0, styleAt = 4): void => {
    const row = head.readUInt16LE(0);
    rows[row] ??= [];
    rows[row][head.readUInt16LE(2) + offset] = { look: looks[head.readUInt16LE(styleAt)] ?? 'number', value };
  };
  const putError = (head: Buffer, code: number): void =>
    recording.note('ERROR_CELLS', head.readUInt16LE(0) + 1, head.readUInt16LE(2), ERRORS[code]);
  /** A formula whose result is in the next String record. */
  let formula: Buffer | undefined;

  for (const record of records) {
    const { type, data } = record;
    if (type === RECORD.number) put(data, data.readDoubleLE(6));
    else if (type === RECORD.rk) put(data, rkNumber(data.readInt32LE(6)));
    else if (type === RECORD.mulRk) {
      for (let at = 4; at + 8 <= data.length; at += 6) put(data, rkNumber(data.readInt32LE(at + 2)), (at - 4) / 6, at);
    } else if (type === RECORD.labelSst) {
      const text = strings[data.readUInt32LE(6)];
      if (text === undefined) throw damaged('a cell refers to a string that the file lacks');
      put(data, text);
    } else if (type === RECORD.label || type === RECORD.rString) put(data, new StringReader(record, 6, decode).read(2));
    else if (type === RECORD.boolErr && data[7]) putError(data, data[6]);
    else if (type === RECORD.boolErr) put(data, data[6] !== 0);
    else if (type === RECORD.formula) {
      if (data.readUInt16LE(12) !== 0xffff) put(data, data.readDoubleLE(6));
      else if (data[6] === RESULT.string) formula = data;
      else if (data[6] === RESULT.boolean) put(data, data[8] !== 0);
      else if (data[6] === RESULT.error) putError(data, data[8]);
    } else if (type === RECORD.string && formula) {
      const text = new StringReader(record, 0, decode).read(2);
      if (text !== '') put(formula, text);
      formula = undefined;
    } else if (type === RECORD.mergeCells) {
      for (let at = 2; at + 8 <= data.length; at += 8) {
        const [top, bottom, left, right] = [0, 2, 4, 6].map((field) => data.readUInt16LE(at + field));
        recording.addMerge({ top: top + 1, left, bottom: bottom + 1, right });
      }
    }
  }
  return rows;
}

export function recordCells(records: Iterable<BiffRecord>, globals: Globals, recording: Recording): void {
  gather(records, globals, recording).forEach((cells, index) => {
    cells.forEach(({ look, value }, column) => {
      const isText = look === 'text' && typeof value === 'string';
      if (typeof value === 'number') recording.addNumber(index + 1, column, value, look, globals.epoch);
      else recording.add(index + 1, column, isText ? CELL_TAG.text : CELL_TAG.untyped, String(value));
    });
  });
}
