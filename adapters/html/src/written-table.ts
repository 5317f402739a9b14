import { type Field, fieldsOfNote, namesOf, packText, type RawBatch, range, type Table } from '@decant/core';
import { exactText } from './cell-text.ts';
import { cellsOf, type Element, rowGroupsOf } from './nodes.ts';
import { NOTE } from './page.ts';

/** Marks a cell that holds the empty string. Any other empty cell is null. */
export const EMPTY = 'data-empty';
const ROWS_IN_BATCH = 2048;

/** The fields of a table that Decant wrote, unless its columns have been changed since. */
export async function writtenFields(table: Element): Promise<Field[] | undefined> {
  if (!(NOTE in table.attribs)) return undefined;
  const fields = await fieldsOfNote(table.attribs[NOTE]);
  const rows = rowGroupsOf(table).flat().map(cellsOf);
  const isSingle = ({ attribs }: Element): boolean => !('rowspan' in attribs || 'colspan' in attribs);
  const isRegular = rows.every((cells) => cells.length === fields.length && cells.every(isSingle));
  return isRegular && rows[0]?.every((cell, index) => exactText(cell) === fields[index].name) ? fields : undefined;
}

/** Such a table needs no guessing: every row after the first is data, and every space counts. */
export function readWrittenTable(table: Element, fields: readonly Field[]): Table {
  const rows = rowGroupsOf(table).flat();
  const textOf = (cell: Element): string | null => exactText(cell) || (EMPTY in cell.attribs ? '' : null);
  async function* batches(): AsyncGenerator<RawBatch> {
    for (let start = 1; start < rows.length; start += ROWS_IN_BATCH) {
      const texts = rows.slice(start, start + ROWS_IN_BATCH).map((row) => cellsOf(row).map(textOf));
      const columnAt = (index: number): (string | null)[] => texts.map((row) => row[index]);
      yield {
        names: namesOf(fields),
        columns: fields.map((_, index) => packText(columnAt(index), 'untyped')),
        positions: range(start + 1, start + 1 + texts.length),
        origin: { unit: 'row' },
      };
    }
  }
  return { fields, facts: { headerLines: [1] }, batches };
}
