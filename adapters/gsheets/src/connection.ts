import { type Connection, noSuchDataset, type ReadRequest, RunError, type Table, type Transaction } from '@decant/core';
import { holdsTable } from './read/pages.ts';
import { SheetTable } from './read/sheet-table.ts';
import { type Sheet, type Spreadsheet, sheetNamed } from './spreadsheet.ts';
import { isStagingName } from './staging-name.ts';
import { SheetsTransaction } from './write/transaction.ts';

/** A spreadsheet, whose sheets are its datasets. */
export class SpreadsheetConnection implements Connection {
  readonly identity: string;
  readonly holdsMany = true;
  readonly sharesCommit = true;
  readonly dataset: string | undefined;
  readonly #spreadsheet: Spreadsheet;

  constructor(spreadsheet: Spreadsheet, dataset?: string) {
    this.#spreadsheet = spreadsheet;
    this.identity = `gsheets:${spreadsheet.id}`;
    this.dataset = dataset;
  }

  async datasetNames(): Promise<string[]> {
    const names: string[] = [];
    for (const sheet of await this.#sheets()) if (await holdsTable(this.#spreadsheet, sheet)) names.push(sheet.title);
    return names;
  }

  async has(dataset: string | undefined): Promise<boolean> {
    const sheet = sheetNamed(await this.#sheets(), dataset);
    return sheet !== undefined && holdsTable(this.#spreadsheet, sheet);
  }

  async read(request: ReadRequest): Promise<Table> {
    if (request.query !== undefined) throw new RunError('UNSUPPORTED', 'Only a database can run a query.');
    const sheet = sheetNamed(await this.#sheets(request.signal), request.dataset);
    if (!sheet) throw noSuchDataset(undefined, await this.datasetNames(), request.dataset);
    return SheetTable.open(this.#spreadsheet, sheet, request);
  }

  begin(): Transaction {
    return new SheetsTransaction(this.#spreadsheet);
  }

  async destroy(dataset: string | undefined): Promise<void> {
    const sheets = await this.#sheets();
    const sheetId = sheetNamed(sheets, dataset)?.id;
    if (sheetId === undefined) return;
    // Google refuses to delete the last sheet that shows.
    const isLast = sheets.every(({ id, isHidden }) => id === sheetId || isHidden);
    await this.#spreadsheet.change(
      [...(isLast ? [{ addSheet: { properties: {} } }] : []), { deleteSheet: { sheetId } }],
      {
        hasLanded: (now) => now.every(({ id }) => id !== sheetId),
      },
    );
  }

  async #sheets(signal?: AbortSignal): Promise<Sheet[]> {
    return (await this.#spreadsheet.sheets(signal)).filter(({ title }) => !isStagingName(title));
  }
}
