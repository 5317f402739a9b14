import { SHEET_LIMITS } from './limits.ts';

/** A hidden name in a workbook, which keeps the name of a dataset whose sheet can't have it. */
export const FULL_NAME = 'DecantDatasetName';

/** A hidden name for the cells that Decant wrote, of which the first row is the header and every other is data. Version 1. */
export const WRITTEN_RANGE = 'DecantTable_v1';

/** The nearest name that Excel allows for a sheet. */
export function tabNameFor(name: string): string {
  const short = name.slice(0, SHEET_LIMITS.nameLength).toWellFormed();
  const allowed = short.replace(/[\\/?*:[\]\p{Cc}]|^'|'$/gu, '_');
  return /^(history)?$/i.test(allowed) ? `${allowed}_` : allowed;
}

export function formulaOfText(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

export function textOfFormula(formula: string): string {
  return formula.slice(1, -1).replaceAll('""', '"');
}
