import { counted, type Epoch, throwIfAborted, type WriteRequest } from '@decant/core';
import { cannotAppend } from '@decant/io';
import { columnLetters, parseBlock } from '../sheet/address.ts';
import { SHEET_LIMITS } from '../sheet/limits.ts';
import { type Sheet, SheetTable } from '../sheet/sheet-table.ts';
import { type Element, withPrefix } from '../xml/element.ts';
import {
  checkPlaces,
  checkWidth,
  type ExistingTable,
  type Placed,
  placeAfresh,
  placeUnder,
  review,
} from './placement.ts';
import { headerMarkup, rowMarkup } from './row-markup.ts';
import type { SheetFrame } from './sheet-frame.ts';
import { StagedRows } from './staged-rows.ts';
import type { Styles } from './styles.ts';

const ORDER = ['sheetPr', 'dimension', 'sheetViews', 'sheetFormatPr', 'cols', 'sheetData'];
/** What describes the old cells, and would be wrong for the new. */
const REPLACED = ['sheetViews', 'cols', 'mergeCells', 'hyperlinks', 'autoFilter', 'sortState'];
const FROZEN_HEADER = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
/** No XML has this character. */
const ROWS_GO_HERE = '\0';

/** The table that rows would be appended to; nothing if the sheet is blank. */
export async function existingTable(sheet: Sheet, { signal }: WriteRequest): Promise<ExistingTable | undefined> {
  const table = await SheetTable.open(sheet, { notify: () => {}, signal });
  try {
    // Only a complete reading finds what lies below the table.
    for await (const _ of table.batches()) throwIfAborted(signal);
    if (table.discovered.hasFooter) throw cannotAppend('the sheet has totals, notes or another table below its table');
    const { names, header } = table.discovered.layout;
    const { left, lastRow, lastMergedRow } = table.recording;
    if (lastMergedRow > lastRow) throw cannotAppend('the sheet has merged cells below its table');
    return names.length === 0
      ? undefined
      : { names, hasHeader: header.length > 0, left, lastRow, isAsWritten: lastRow <= (sheet.writtenRows ?? -1) };
  } finally {
    await table.close();
  }
}

function layOutAfresh(root: Element, placed: readonly Placed[]): void {
  root.remove(({ name }) => REPLACED.includes(name));
  root.ensure('sheetViews', ORDER).add('sheetView', FROZEN_HEADER).set({ workbookViewId: 0 });
  for (const { column, index } of placed) {
    root
      .ensure('cols', ORDER)
      .add('col')
      .set({ min: index + 1, max: index + 1, width: column.width, customWidth: 1 });
  }
}

/** Makes a range that reaches the table's last row take in the new rows too. */
function stretch(element: Element | undefined, oldLastRow: number, lastRow: number): void {
  const block = parseBlock(element?.get('ref') ?? '');
  if (!block || block.bottom < oldLastRow || block.bottom >= lastRow) return;
  element?.set({ ref: `${columnLetters(block.left)}${block.top}:${columnLetters(block.right)}${lastRow}` });
}

/** The writing of one sheet: a new one, or new rows for one that exists. */
export class SheetStage {
  readonly rows: StagedRows;
  /** Once encoded: the last cell, as in `$C$9`, if all the rows down to it are Decant's. */
  lastCell: string | undefined;
  readonly #request: WriteRequest;
  readonly #frame: SheetFrame;
  readonly #table: ExistingTable | undefined;
  readonly #epoch: Epoch;

  constructor(request: WriteRequest, frame: SheetFrame, table: ExistingTable | undefined, epoch: Epoch) {
    const { fields } = request;
    checkWidth(fields.length);
    // Where objects go is known only once their keys are.
    if (table?.hasHeader)
      checkPlaces(
        fields.filter(({ type }) => type !== 'json'),
        table,
      );
    this.rows = new StagedRows(fields, epoch, SHEET_LIMITS.rows - (table?.lastRow ?? 1));
    this.#request = request;
    this.#frame = frame;
    this.#table = table;
    this.#epoch = epoch;
  }

  /** Adds the styles that it needs at once, and gives the sheet's XML as it is asked for. */
  encode(styles: Styles): AsyncIterable<Buffer> {
    const table = this.#table;
    const { root } = this.#frame;
    const placed = table ? placeUnder(this.rows, table) : placeAfresh(this.rows);
    review(placed, this.#request);
    if (this.rows.blankRowCount > 0) {
      const message = `Wrote ${counted(this.rows.blankRowCount, 'row')} with no values. In a sheet such a row is blank, and reading may leave it out.`;
      this.#request.notify({ code: 'BLANK_ROWS_WRITTEN', message });
    }
    const oldLastRow = table?.lastRow ?? 1;
    const lastRow = oldLastRow + this.rows.rowCount;
    const right = table ? table.left + table.names.length : Math.max(1, placed.length);
    root.ensure('dimension', ORDER).set({ ref: `A1:${columnLetters(right - 1)}${lastRow}` });
    if (table?.isAsWritten ?? true) this.lastCell = `$${columnLetters(right - 1)}$${lastRow}`;
    if (table) stretch(root.child('autoFilter'), oldLastRow, lastRow);
    else layOutAfresh(root, placed);
    root.ensure('sheetData', ORDER).content = [ROWS_GO_HERE];
    const header = table ? '' : headerMarkup(placed, styles);
    return this.#chunks(header, rowMarkup(this.rows, placed, oldLastRow + 1, styles, this.#epoch));
  }

  async *#chunks(header: string, rows: Iterable<string>): AsyncGenerator<Buffer> {
    const { root, keptRows } = this.#frame;
    const [head, tail] = root.toDocument().split(ROWS_GO_HERE);
    yield Buffer.from(head + withPrefix(header, root.prefix));
    yield* keptRows();
    for (const markup of rows) {
      throwIfAborted(this.#request.signal);
      yield Buffer.from(withPrefix(markup, root.prefix));
    }
    yield Buffer.from(tail);
  }
}
