// The ways in which a filled staging sheet becomes, or becomes part of, the sheet that is wanted.
import { isDeepStrictEqual } from 'node:util';
import { alreadyExists, type Field, type Notify, pairFields, quote, RunError, type WriteRequest } from '@decant/core';
import { cannotAppend } from '@decant/io';
import { addNote, type Note, noteOf, noteText, replaceNote } from '../note.ts';
import { holdsTable } from '../read/pages.ts';
import { SheetTable } from '../read/sheet-table.ts';
import { type Change, type Sheet, type Spreadsheet, sheetNamed } from '../spreadsheet.ts';
import { SheetStage } from './sheet-stage.ts';

export interface Landing {
  readonly stage: SheetStage;
  /** Cells by which the commit makes the target's grid grow. */
  growth(): number;
  /** The changes that publish the rows, given the sheets as they are now. They must not succeed twice. */
  changes(stagingId: number, sheets: readonly Sheet[]): Promise<Change[]>;
}

function checkedNote(note: Note, notify: Notify): string | undefined {
  const text = noteText(note);
  const message = 'There are too many fields to note their types in the sheet, so reading it will infer them.';
  if (text === undefined) notify({ code: 'TYPES_NOT_KEPT', message });
  return text;
}

function freshNote(stage: SheetStage, gridRows: number, { notify }: WriteRequest): string | undefined {
  return checkedNote(
    { fields: stage.writtenFields, rows: stage.rowCount, lastFilled: stage.lastFilled, gridRows },
    notify,
  );
}

function stillThere(sheets: readonly Sheet[], { id, title }: Sheet): Sheet {
  const sheet = sheets.find((other) => other.id === id);
  if (sheet) return sheet;
  throw new RunError('CHANGED_MEANWHILE', `The sheet ${quote(title)} was deleted meanwhile.`);
}

/** Deleting the staging sheet is what makes a second attempt fail. */
function moveRows(stage: SheetStage, stagingId: number, sheetId: number, startRowIndex: number): Change[] {
  const columns = { startColumnIndex: 0, endColumnIndex: stage.columnCount };
  const source = { sheetId: stagingId, startRowIndex: 0, endRowIndex: stage.rowCount, ...columns };
  const destination = { sheetId, startRowIndex, endRowIndex: startRowIndex + stage.rowCount, ...columns };
  return [{ copyPaste: { source, destination, pasteType: 'PASTE_NORMAL' } }, { deleteSheet: { sheetId: stagingId } }];
}

/** The staging sheet takes the name. */
function creation(request: WriteRequest): Landing {
  const stage = new SheetStage(request.fields, true, request.notify);
  return {
    stage,
    growth: () => 0,
    async changes(sheetId, sheets) {
      if (sheetNamed(sheets, request.dataset)) throw alreadyExists();
      // Google refuses to freeze every row.
      const gridProperties = { frozenRowCount: stage.rowCount > 1 ? 1 : 0 };
      const properties = { sheetId, title: request.dataset, hidden: false, gridProperties };
      return [
        { updateSheetProperties: { properties, fields: 'title,hidden,gridProperties.frozenRowCount' } },
        ...addNote(sheetId, freshNote(stage, stage.rowCount, request)),
      ];
    },
  };
}

/** The sheet stays, and never shrinks, so that links, charts and formulas that refer to it go on working. */
function replacement(spreadsheet: Spreadsheet, target: Sheet, request: WriteRequest): Landing {
  const stage = new SheetStage(request.fields, true, request.notify);
  const gridFor = (sheet: Sheet): { rowCount: number; columnCount: number } => ({
    rowCount: Math.max(sheet.rowCount, stage.rowCount),
    columnCount: Math.max(sheet.columnCount, stage.columnCount),
  });
  return {
    stage,
    growth: () => gridFor(target).rowCount * gridFor(target).columnCount - target.rowCount * target.columnCount,
    async changes(stagingId, sheets) {
      const sheet = stillThere(sheets, target);
      if (request.mode !== 'replace' && (await holdsTable(spreadsheet, sheet))) throw alreadyExists();
      const [sheetId, gridProperties] = [sheet.id, gridFor(sheet)];
      return [
        {
          updateSheetProperties: {
            properties: { sheetId, gridProperties },
            fields: 'gridProperties.rowCount,gridProperties.columnCount',
          },
        },
        // A merged cell would hide all but one of the values that land in it.
        { unmergeCells: { range: { sheetId } } },
        { updateCells: { range: { sheetId }, fields: 'userEnteredValue' } },
        ...moveRows(stage, stagingId, sheetId, 0),
        ...replaceNote(sheet, freshNote(stage, gridProperties.rowCount, request)),
      ];
    },
  };
}

/** Reads the whole sheet, to find its columns and its last row. */
async function surveyed(spreadsheet: Spreadsheet, target: Sheet, { signal }: WriteRequest): Promise<SheetTable> {
  const table = await SheetTable.open(spreadsheet, target, { notify: () => {}, signal });
  try {
    for await (const { badRows } of table.batches()) {
      if (badRows?.length) throw cannotAppend(`row ${badRows[0].position} of the sheet doesn't fit its table`);
    }
  } finally {
    await table.close();
  }
  if (table.discovered.hasFooter) throw cannotAppend('the sheet has totals or notes below its table');
  return table;
}

/** An append leaves the noted fields as they are, and adds as many rows to the grid as to the table. */
function wasReplaced(before: Sheet, now: Sheet): boolean {
  const [first, second] = [noteOf(before), noteOf(now)].map((note) => note && [note.fields, note.gridRows - note.rows]);
  return !isDeepStrictEqual(first, second);
}

/** New rows are inserted, so they overwrite nothing, whatever others have added meanwhile. */
async function appending(spreadsheet: Spreadsheet, target: Sheet, request: WriteRequest): Promise<Landing> {
  const { names, discovered, cells, currentNote: note } = await surveyed(spreadsheet, target, request);
  const { unnamed } = discovered.layout;
  // A native type tells the core that nobody asked for a conversion, so it keeps 007 from becoming 7.
  const noted = new Map(noteOf(target)?.fields.map((field) => [field.name, { ...field, nativeType: field.type }]));
  const slots = names.map((name): Field => ({ name, type: 'string' }));
  const sources = pairFields(request.fields, slots);
  const used = slots.slice(0, names.findLastIndex((name, index) => !unnamed.includes(name) || sources[index] >= 0) + 1);
  const fields = used.map(
    (slot, index) => noted.get(slot.name) ?? { ...(request.fields[sources[index]] ?? slot), name: slot.name },
  );
  const stage = new SheetStage(fields, false, request.notify);
  const end = note && note.lastFilled === cells.lastFilled ? note.rows : cells.lastFilled;
  return {
    stage,
    growth: () => stage.rowCount * target.columnCount,
    async changes(stagingId, sheets) {
      const sheet = stillThere(sheets, target);
      if (sheet.columnCount !== target.columnCount || sheet.rowCount < target.rowCount || wasReplaced(target, sheet)) {
        throw new RunError('CHANGED_MEANWHILE', `The sheet ${quote(sheet.title)} was rearranged meanwhile.`, {
          hint: 'Run again.',
        });
      }
      if (stage.writtenFields.some(({ name, scalars }) => noted.get(name)?.scalars && !scalars)) {
        throw cannotAppend('a column of mixed values would get a number that a cell would change');
      }
      const rows = end + stage.rowCount;
      const lastFilled = stage.lastFilled > 0 ? end + stage.lastFilled : cells.lastFilled;
      const isAlone = note && sheet.rowCount === target.rowCount;
      const range = { sheetId: sheet.id, dimension: 'ROWS', startIndex: end, endIndex: rows };
      return [
        { insertDimension: { range, inheritFromBefore: true } },
        ...moveRows(stage, stagingId, sheet.id, end),
        ...(isAlone
          ? replaceNote(sheet, noteText({ ...note, rows, lastFilled, gridRows: sheet.rowCount + stage.rowCount }))
          : []),
      ];
    },
  };
}

export async function landingFor(spreadsheet: Spreadsheet, request: WriteRequest): Promise<Landing> {
  const target = sheetNamed(await spreadsheet.sheets(request.signal), request.dataset);
  if (!target) return creation(request);
  const appends = request.mode === 'append' && (await holdsTable(spreadsheet, target));
  return appends ? appending(spreadsheet, target, request) : replacement(spreadsheet, target, request);
}
