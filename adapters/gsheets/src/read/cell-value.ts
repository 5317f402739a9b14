import { isoOfSerial, type SerialLook } from '@decant/core';
import type { Cell } from '../spreadsheet.ts';

export type CellValue = string | number | boolean | null;

const LOOKS: Readonly<Record<string, SerialLook | undefined>> = {
  TIME: 'duration',
  DATE: 'date',
  DATE_TIME: 'datetime',
};

/** What a cell stores, or its formula gives, whatever it displays. Dates are ISO text, and errors are null. */
export function cellValueOf({ effectiveValue, effectiveFormat }: Cell): CellValue {
  const { numberValue, stringValue, boolValue } = effectiveValue ?? {};
  if (typeof numberValue !== 'number') return stringValue ?? boolValue ?? null;
  const look = LOOKS[effectiveFormat?.numberFormat?.type ?? ''];
  return (look && isoOfSerial(numberValue, look, 1899)) ?? numberValue;
}
