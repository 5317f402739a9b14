import { commitInDoubt, RunError } from '@decant/core';
import { GOOGLE_RETRIES, googleError, loadGoogleCredentials, retrying, timeoutMilliseconds } from '@decant/io';
import type { sheets_v4 } from '@googleapis/sheets';
import { customEndpoint } from './link.ts';

export type Change = sheets_v4.Schema$Request;
export type Cell = sheets_v4.Schema$CellData;

export interface Sheet {
  readonly id: number;
  readonly title: string;
  readonly isHidden: boolean;
  /** The size of its grid, blank cells included. */
  readonly rowCount: number;
  readonly columnCount: number;
  readonly metadata: readonly sheets_v4.Schema$DeveloperMetadata[];
}

/** The formula that stands for the empty string, which as a value would leave its cell blank. */
export const EMPTY_TEXT = '=""';

const SCOPE = 'https://www.googleapis.com/auth/spreadsheets';
/** Google works on a request for up to 180 s. */
const USUAL_TIMEOUT_SECONDS = 200;
const PROPERTIES = 'properties(sheetId,title,hidden,sheetType,gridProperties(rowCount,columnCount))';
const CELLS = 'data(rowData(values(effectiveValue,effectiveFormat(numberFormat),userEnteredValue(formulaValue))))';

function rethrowExplained(error: unknown): never {
  throw googleError(
    error,
    'Share the spreadsheet with the account of your credentials, and enable the Sheets API in its project.',
  );
}

/** Google gives no value for a formula whose result is empty, so only the formula tells such a cell from a blank one. */
function withEmptyText(cell: Cell): Cell {
  return cell.userEnteredValue?.formulaValue === EMPTY_TEXT ? { ...cell, effectiveValue: { stringValue: '' } } : cell;
}

function sheetOf({ properties = {}, developerMetadata }: sheets_v4.Schema$Sheet): Sheet {
  return {
    id: properties.sheetId ?? 0,
    title: properties.title ?? '',
    isHidden: properties.hidden ?? false,
    rowCount: properties.gridProperties?.rowCount ?? 0,
    columnCount: properties.gridProperties?.columnCount ?? 0,
    metadata: developerMetadata ?? [],
  };
}

/** Google keeps titles unique without regard to case. */
export function sheetNamed(sheets: readonly Sheet[], title = ''): Sheet | undefined {
  return sheets.find((sheet) => sheet.title.toLowerCase() === title.toLowerCase());
}

/** The calls that Decant makes on one spreadsheet. */
export class Spreadsheet {
  readonly id: string;
  readonly #api: sheets_v4.Resource$Spreadsheets;

  private constructor(id: string, api: sheets_v4.Resource$Spreadsheets) {
    this.id = id;
    this.#api = api;
  }

  static async open(id: string): Promise<Spreadsheet> {
    const google = await import('@googleapis/sheets');
    const auth = new google.auth.GoogleAuth({ scopes: [SCOPE] });
    await loadGoogleCredentials(auth);
    const timeout = timeoutMilliseconds(USUAL_TIMEOUT_SECONDS);
    // The token would follow a redirect to another port or to a subdomain.
    const transport = { rootUrl: customEndpoint(), retry: false, redirect: 'manual', timeout } as const;
    const client = google.sheets({ version: 'v4', auth, ...transport });
    return new Spreadsheet(id, client.spreadsheets);
  }

  /** Those that are grids of cells, and not charts. */
  async sheets(signal?: AbortSignal): Promise<Sheet[]> {
    const sheets = await this.#get({ fields: `sheets(${PROPERTIES},developerMetadata)` }, signal);
    return sheets.filter(({ properties }) => (properties?.sheetType ?? 'GRID') === 'GRID').map(sheetOf);
  }

  /** Rows `first` to `last`, counted from 1. Those that are blank at the end may be left out, and so may cells. */
  async rows(sheet: Sheet, first: number, last: number, signal?: AbortSignal): Promise<Cell[][]> {
    const ranges = [`'${sheet.title.replaceAll("'", "''")}'!${first}:${last}`];
    const [found = {}] = await this.#get({ ranges, fields: `sheets(${PROPERTIES},${CELLS})` }, signal);
    const now = sheetOf(found);
    if (now.id !== sheet.id || now.rowCount !== sheet.rowCount || now.columnCount !== sheet.columnCount) {
      throw new RunError('CHANGED_MEANWHILE', 'Rows or columns were added or removed while the sheet was being read.', {
        hint: 'Run again.',
      });
    }
    return (found.data?.[0]?.rowData ?? []).map(({ values }) => (values ?? []).map(withEmptyText));
  }

  /**
   * Makes all of the changes or none. An attempt whose answer was lost may have been carried out, so changes must be
   * harmless to repeat, or else be refused the second time, with `hasLanded` to tell that from a failure.
   */
  async change(
    requests: Change[],
    {
      signal,
      hasLanded,
      isCommit,
    }: { signal?: AbortSignal; hasLanded?: (sheets: Sheet[]) => boolean; isCommit?: boolean } = {},
  ): Promise<void> {
    let isInDoubt = false;
    const attempt = (isRepeat: boolean): Promise<unknown> => {
      isInDoubt = isRepeat;
      return this.#api.batchUpdate({ spreadsheetId: this.id, requestBody: { requests } }, { signal });
    };
    try {
      await retrying(GOOGLE_RETRIES, attempt, signal);
    } catch (error) {
      if (!isInDoubt || !hasLanded || signal?.aborted) rethrowExplained(error);
      const sheets = await this.sheets(signal).catch((cause) => {
        throw isCommit ? commitInDoubt(cause) : cause;
      });
      if (!hasLanded(sheets)) rethrowExplained(error);
    }
  }

  async #get(
    query: sheets_v4.Params$Resource$Spreadsheets$Get,
    signal?: AbortSignal,
  ): Promise<sheets_v4.Schema$Sheet[]> {
    const attempt = async (): Promise<sheets_v4.Schema$Spreadsheet> =>
      (await this.#api.get({ spreadsheetId: this.id, ...query }, { signal })).data;
    const { sheets } = await retrying(GOOGLE_RETRIES, attempt, signal).catch(rethrowExplained);
    if (sheets) return sheets;
    throw new RunError('STORE_FAILED', "Google's answer is not a spreadsheet.");
  }
}
