import type { Column } from '../batch/column.ts';
import { TextBuffer } from '../batch/text-buffer.ts';
import { NULL_BOUND, TextColumn } from '../batch/text-column.ts';

/** What a sheet knows of a cell, beyond its text. */
export const CELL_TAG = {
  /** Judged by its spelling, as in CSV. */
  untyped: 0,
  /** Its point is a decimal mark, and its exponent no code. */
  number: 1,
  /** Formatted as text, which is how people say that digits are not a number. */
  text: 2,
} as const;

/** The untyped cells of a spreadsheet, each preceded by one byte: its `CELL_TAG`. */
export class SheetText extends TextBuffer {}

export function isNumberCell(column: Column, row: number): boolean {
  if (!(column instanceof TextColumn && column.text instanceof SheetText)) return false;
  return column.text.bytes[column.bounds[column.first + row * column.step] - 1] === CELL_TAG.number;
}

export function isFormattedAsText(column: Column): boolean {
  if (!(column instanceof TextColumn && column.text instanceof SheetText)) return false;
  const { bounds, text } = column;
  for (let row = 0, at = column.first; row < column.length; row++, at += column.step) {
    if (bounds[at] !== NULL_BOUND && text.bytes[bounds[at] - 1] !== CELL_TAG.text) return false;
  }
  return true;
}
