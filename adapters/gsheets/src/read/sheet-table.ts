import {
  type Column,
  DiscoveredTable,
  type Field,
  parseJson,
  type RawBatch,
  type ReadRequest,
  type Table,
  type TableFacts,
  type UntypedField,
  type Value,
  ValueColumn,
} from '@decant/core';
import { type Note, noteOf } from '../note.ts';
import type { Sheet, Spreadsheet } from '../spreadsheet.ts';
import { isBlank } from './pages.ts';
import { SheetCells } from './sheet-cells.ts';

function jsonOrText(text: string): Value {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** Undoes what writing did to the values that a cell has no type for. */
function restored(column: Column, field: Field | UntypedField | undefined): Column {
  const each = (restore: (text: string) => Value): Column =>
    new ValueColumn(column.values().map((value) => (typeof value === 'string' ? restore(value) : value)));
  if (field?.type === 'json' && !field.scalars) return each(jsonOrText);
  return field?.type === 'timestamp' ? each((text) => text.replace(/^[\d-]{10}T[\d:.]+$/, '$&Z')) : column;
}

/** The table in a sheet. One that is as Decant left it is taken whole; in any other, the core finds the table. */
export class SheetTable implements Table {
  readonly fields: readonly (Field | UntypedField)[] | undefined;
  /** One for each column of the grid. */
  readonly names: readonly string[];
  readonly facts: TableFacts;
  readonly discovered: DiscoveredTable;
  readonly cells: SheetCells;
  /** The sheet's note, if the table still has the place and size that it gives. */
  readonly currentNote: Note | undefined;

  private constructor(cells: SheetCells, discovered: DiscoveredTable, note: Note | undefined, isCurrent: boolean) {
    const noted = new Map(note?.fields.map((field) => [field.name, field]));
    // Discovery tidies names, as by trimming them.
    this.names = discovered.layout.names.map((name, index) => (isCurrent && note?.fields[index]?.name) || name);
    this.fields = note && this.names.map((name) => noted.get(name) ?? { name });
    this.facts = { format: 'gsheets', headerLines: discovered.headerLines };
    this.discovered = discovered;
    this.cells = cells;
    this.currentNote = isCurrent ? note : undefined;
  }

  static async open(spreadsheet: Spreadsheet, sheet: Sheet, request: ReadRequest): Promise<SheetTable> {
    const note = noteOf(sheet);
    const cells = new SheetCells(spreadsheet, sheet, request);
    try {
      const isCurrent =
        note?.gridRows === sheet.rowCount &&
        request.header === undefined &&
        request.range === undefined &&
        JSON.stringify(await cells.firstRow()) === JSON.stringify(note.fields.map(({ name }) => name)) &&
        (await isBlank(spreadsheet, sheet, note.rows + 1, request.signal));
      const blanksAfter = (last: number): number => (isCurrent && last === note.lastFilled ? note.rows - last : 0);
      const source = { unit: 'row', isTidy: isCurrent, grids: () => cells.grids(blanksAfter) } as const;
      const discovered = await DiscoveredTable.in(source, isCurrent ? { ...request, header: 1 } : request);
      return new SheetTable(cells, discovered, note, isCurrent);
    } catch (error) {
      cells.close();
      throw error;
    }
  }

  async *batches(): AsyncGenerator<RawBatch> {
    for await (const batch of this.discovered.batches()) {
      const columns = batch.columns.map((column, index) => restored(column, this.fields?.[index]));
      yield { ...batch, names: this.names, columns };
    }
  }

  async close(): Promise<void> {
    this.cells.close();
  }
}
