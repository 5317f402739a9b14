import {
  type Catalog,
  DiscoveredTable,
  type RawBatch,
  type ReadRequest,
  type Table,
  type TableFacts,
} from '@decant/core';
import { gridsOf, reportMerges } from './grids.ts';
import { Recording } from './recording.ts';

export interface Sheet {
  readonly name: string;
  /** The name that a spreadsheet program shows, if that may be another. */
  readonly tab?: string;
  /** The last row of the table that Decant wrote, if that still starts at the top of the sheet. */
  readonly writtenRows?: number;
  /** May leave out the rows that follow the first `enoughRows` with anything in them. */
  record(recording: Recording, enoughRows: number, signal?: AbortSignal): Promise<void>;
}

/** More rows than titles, a header and a footer can take up. */
const SPARE_ROWS = 5000;

/** The table in a sheet. */
export class SheetTable implements Table {
  readonly recording: Recording;
  readonly discovered: DiscoveredTable;
  readonly facts: TableFacts;

  private constructor(recording: Recording, discovered: DiscoveredTable) {
    this.recording = recording;
    this.discovered = discovered;
    this.facts = { headerLines: discovered.headerLines };
  }

  static async open(sheet: Sheet, request: ReadRequest): Promise<SheetTable> {
    const { limit = Number.POSITIVE_INFINITY, range, header, notify, signal } = request;
    const recording = new Recording();
    try {
      await sheet.record(recording, range || header ? Number.POSITIVE_INFINITY : limit + SPARE_ROWS, signal);
      recording.finish();
      for (const notice of recording.notices) notify(notice);
      reportMerges(recording, notify);
      // The letters of a range count from the sheet's first column.
      const left = /[a-z]/i.test(range ?? '') ? 0 : recording.left;
      // Once someone has added rows below, they may be totals or notes.
      const isAsWritten = recording.lastRow <= (sheet.writtenRows ?? -1) && range === undefined && header === undefined;
      const settings = isAsWritten && recording.lastRow > 0 ? { ...request, header: 1, range: '1:' } : request;
      const discovered = await DiscoveredTable.in({ unit: 'row', grids: () => gridsOf(recording, left) }, settings);
      return new SheetTable(recording, discovered);
    } catch (error) {
      recording.close();
      throw error;
    }
  }

  batches(): AsyncIterable<RawBatch> {
    return this.discovered.batches();
  }

  async close(): Promise<void> {
    this.recording.close();
  }
}

/** Spreadsheets match the names of sheets without regard to case. */
export function sheetNamed<T extends Sheet>(sheets: readonly T[], name: string): T | undefined {
  const isAlike = (other?: string): boolean => other?.toLowerCase() === name.toLowerCase();
  return (
    sheets.find((sheet) => sheet.name === name) ?? sheets.find((sheet) => isAlike(sheet.name) || isAlike(sheet.tab))
  );
}

export function catalogOf(sheets: readonly Sheet[]): Catalog {
  return {
    names: sheets.map(({ name }) => name),
    resolve: (name) => sheetNamed(sheets, name)?.name,
    read: (request) => SheetTable.open(sheetNamed(sheets, request.dataset) as Sheet, request),
  };
}
