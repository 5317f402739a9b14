import {
  type Column,
  cellTextOf,
  comparableTime,
  type Field,
  packText,
  readShortNumber,
  TextColumn,
  type Value,
} from '@decant/core';

const ZERO = 0x30;
const NINE = 0x39;

/** Each cell's plain text. Numbers keep the trailing zeros that they came with. */
export function plainTexts(cells: Column, field: Field): readonly (string | null)[] {
  const asItIs = cells instanceof TextColumn && ['integer', 'decimal', 'json'].includes(cells.type) && !field.scalars;
  if (asItIs) return (cells.as('string').values() as (string | null)[]).map((text) => text || null);
  // Quoted even among scalars, or "1" and 1 would become the same.
  const quoted = { ...field, scalars: false };
  return cells.values().map((value) => (value === null ? null : cellTextOf(value, quoted)));
}

/** The cells as text, each spelt by a function. */
export function packedWith(cells: Column, spell: (value: NonNullable<Value>) => string): TextColumn {
  return packText(
    cells.values().map((value) => (value === null ? null : spell(value))),
    'string',
  );
}

/** `plainTexts` as a column. */
export function packedPlainly(cells: Column, field: Field): TextColumn {
  return cells instanceof TextColumn && field.type === 'string' ? cells : packText(plainTexts(cells, field), 'string');
}

/** Tells from its bytes that a cell of text is fine, which spares making its value. */
export type QuickPass = (bytes: Buffer, start: number, end: number, view: DataView) => boolean;

export function shorterThan(length: number): QuickPass {
  return (_, start, end) => end - start < length;
}

/** A number of up to 15 digits, with no exponent. */
export const isShortNumber: QuickPass = (bytes, start, end) => !Number.isNaN(readShortNumber(bytes, start, end));

export function allPass({ text, bounds, first, step, length }: TextColumn, passes: QuickPass): boolean {
  for (let row = 0, at = first; row < length; row++, at += step) {
    if (bounds[at] < bounds[at + 1] && !passes(text.bytes, bounds[at], bounds[at + 1], text.view)) return false;
  }
  return true;
}

/** The rows whose values fail a test. */
export function rowsWhere(cells: Column, fails: (value: NonNullable<Value>) => boolean, passes?: QuickPass): number[] {
  const rows: number[] = [];
  const test = (value: Value, row: number): void => {
    if (value !== null && fails(value)) rows.push(row);
  };
  if (passes && cells instanceof TextColumn) {
    const { text, bounds, step, length } = cells;
    for (let row = 0, at = cells.first; row < length; row++, at += step) {
      if (bounds[at] < bounds[at + 1] && !passes(text.bytes, bounds[at], bounds[at + 1], text.view))
        test(cells.get(row), row);
    }
  } else cells.values().forEach(test);
  return rows;
}

/** The rows of instants that are outside the years 1 to 9999 once they are in UTC. */
export function rowsBeyondCalendar(cells: Column): number[] {
  const isBeyond = (iso: string): boolean =>
    /^(0001|9999)/.test(iso) && /^(0000|\+)/.test(comparableTime(iso, 'timestamp'));
  return rowsWhere(
    cells,
    (value) => isBeyond(value as string),
    (bytes, start) => bytes[start] > ZERO && bytes[start] < NINE,
  );
}
