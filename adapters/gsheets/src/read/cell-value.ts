import { isoOfSerial, type SerialLook } from '@decant/core';
import type { Cell } from '../spreadsheet.ts';

export type CellValue = string | number | boolean | null;

function lookOf({ effectiveFormat }: Cell): SerialLook | undefined {
  const { type, pattern } = effectiveFormat?.numberFormat ?? {};
  if (type === 'TIME') return /\[[hms]+\]/i.test(pattern ?? '') ? 'duration' : 'time';
  if (type === 'DATE_TIME') return /UTC"?$/.test(pattern ?? '') ? 'timestamp' : 'datetime';
  return type === 'DATE' ? 'date' : undefined;
}

/** What a cell stores, or its formula gives, whatever it displays. Dates are ISO text, and errors are null. */
export function cellValueOf(cell: Cell): CellValue {
  const { numberValue, stringValue, boolValue } = cell.effectiveValue ?? {};
  if (typeof numberValue !== 'number') return stringValue ?? boolValue ?? null;
  const look = lookOf(cell);
  return (look && isoOfSerial(numberValue, look, 1899)) ?? numberValue;
}
