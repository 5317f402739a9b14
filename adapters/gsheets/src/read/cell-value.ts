import { clockOf, datetimeOf } from '../serial.ts';
import type { Cell } from '../spreadsheet.ts';

export type CellValue = string | number | boolean | null;

/** What a cell stores, or its formula gives, whatever it displays. Dates are ISO text, and errors are null. */
export function cellValueOf({ effectiveValue, effectiveFormat }: Cell): CellValue {
  const { numberValue, stringValue, boolValue } = effectiveValue ?? {};
  if (typeof numberValue !== 'number') return stringValue ?? boolValue ?? null;
  const type = effectiveFormat?.numberFormat?.type;
  if (type === 'TIME') return clockOf(numberValue);
  if (type !== 'DATE' && type !== 'DATE_TIME') return numberValue;
  const datetime = datetimeOf(numberValue);
  // A date format hides a time of day, but the cell still has it.
  return (type === 'DATE' ? datetime?.replace(/T00:00:00$/, '') : datetime) ?? numberValue;
}
