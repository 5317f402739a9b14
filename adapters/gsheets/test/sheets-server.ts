// Google Sheets as its reference describes it, for the calls that the adapter makes.
import { type Call, refusal, useGoogle } from '../../../test/servers/google.ts';

export interface StoredCell {
  value?: object;
  format?: { type: string; pattern?: string };
}

export interface StoredSheet {
  sheetId: number;
  title: string;
  hidden?: boolean;
  gridProperties: { rowCount: number; columnCount: number; frozenRowCount?: number };
  /** Rows and cells are replaced, never changed, so that a shallow copy can undo a batch. */
  rows: (StoredCell | undefined)[][];
  metadata: { metadataId: number; metadataKey: string; metadataValue: string }[];
}

function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw refusal(400, message);
}

export function newSheet(properties: Partial<StoredSheet>): StoredSheet {
  const gridProperties = { rowCount: 1000, columnCount: 26 };
  return { sheetId: 0, title: 'Sheet1', gridProperties, rows: [], metadata: [], ...properties };
}

function apply(sheets: StoredSheet[], request) {
  const find = (id: number) => {
    const sheet = sheets.find(({ sheetId }) => sheetId === id);
    check(sheet, `No grid with id: ${id}`);
    return sheet;
  };
  const bounded = ({ sheetId, startRowIndex: top = 0, startColumnIndex: left = 0, endRowIndex, endColumnIndex }) => {
    const sheet = find(sheetId);
    const { rowCount, columnCount } = sheet.gridProperties;
    const [bottom, right] = [endRowIndex ?? rowCount, endColumnIndex ?? columnCount];
    check(top < bottom && bottom <= rowCount && right <= columnCount, 'Range exceeds grid limits.');
    return { sheet, top, left, bottom, right };
  };
  const edit = (
    range,
    change: (old: StoredCell | undefined, row: number, column: number) => StoredCell | undefined,
  ) => {
    const { sheet, top, left, bottom, right } = bounded(range);
    for (let row = top; row < bottom; row++) {
      const cells = [...(sheet.rows[row] ?? [])];
      for (let column = left; column < right; column++) cells[column] = change(cells[column], row - top, column - left);
      sheet.rows[row] = cells;
    }
  };
  const handlers = {
    addSheet({ properties }) {
      const sheet = newSheet({ sheetId: Date.now() % 1e9, title: `Sheet${sheets.length + 1}`, ...properties });
      check(!sheets.some(({ sheetId }) => sheetId === sheet.sheetId), 'A sheet with that id already exists.');
      sheets.push(sheet);
    },
    deleteSheet: ({ sheetId }) => sheets.splice(sheets.indexOf(find(sheetId)), 1),
    updateSheetProperties({ properties, fields }) {
      const sheet = find(properties.sheetId);
      for (const [outer, inner] of fields.split(',').map((path) => path.split('.'))) {
        sheet[outer] = inner ? { ...sheet[outer], [inner]: properties[outer][inner] } : properties[outer];
      }
    },
    updateCells({ start, range, rows = [], fields }) {
      check(fields === 'userEnteredValue', 'Unexpected fields.');
      const area = range ?? {
        sheetId: start.sheetId,
        startRowIndex: start.rowIndex,
        endRowIndex: start.rowIndex + rows.length,
        endColumnIndex: rows[0].values.length,
      };
      edit(area, (old, row, column) => {
        const value = rows[row]?.values[column].userEnteredValue;
        check(!(value?.stringValue?.length > 50_000), 'Your input contains more than the maximum of 50000 characters.');
        return { ...old, value: value?.stringValue === '' ? undefined : value };
      });
    },
    repeatCell({ range, cell }) {
      edit(range, (old) => ({ ...old, format: cell.userEnteredFormat.numberFormat ?? old?.format }));
    },
    unmergeCells: ({ range }) => bounded(range),
    copyPaste({ source, destination }) {
      const { sheet, top, left } = bounded(source);
      edit(destination, (_, row, column) => sheet.rows[top + row]?.[left + column]);
    },
    insertDimension({ range: { sheetId, startIndex, endIndex }, inheritFromBefore }) {
      const sheet = find(sheetId);
      const { rowCount } = sheet.gridProperties;
      check(inheritFromBefore ? startIndex > 0 && startIndex <= rowCount : startIndex < rowCount, 'Bad startIndex.');
      sheet.rows.length = rowCount;
      sheet.rows = sheet.rows
        .slice(0, startIndex)
        .concat(new Array(endIndex - startIndex), sheet.rows.slice(startIndex));
      sheet.gridProperties = { ...sheet.gridProperties, rowCount: sheet.rows.length };
    },
    createDeveloperMetadata({ developerMetadata: entry }) {
      check(!sheets.some(({ metadata }) => metadata.some((old) => old.metadataId === entry.metadataId)), 'Id in use.');
      const sheet = find(entry.location.sheetId);
      sheet.metadata = [...sheet.metadata, entry];
      check(sheet.metadata.map((one) => one.metadataKey + one.metadataValue).join('').length <= 30_000, 'Too long.');
    },
    deleteDeveloperMetadata({ dataFilter: { developerMetadataLookup: lookup } }) {
      for (const sheet of sheets) sheet.metadata = sheet.metadata.filter((one) => one.metadataId !== lookup.metadataId);
    },
  };
  const [[kind, details]] = Object.entries(request);
  handlers[kind](details);
  const grids = sheets.map(({ gridProperties }) => gridProperties);
  check(new Set(sheets.map(({ title }) => title.toLowerCase())).size === sheets.length, 'That name already exists.');
  check(
    sheets.some(({ hidden }) => !hidden),
    "You can't remove all the visible sheets in a document.",
  );
  check(
    grids.every(({ rowCount, frozenRowCount = 0 }) => frozenRowCount < rowCount),
    "You can't freeze all rows.",
  );
  check(grids.reduce((sum, grid) => sum + grid.rowCount * grid.columnCount, 0) <= 1e7, 'Above the limit of cells.');
}

function withoutTrailing<T>(items: T[], isEmpty: (item: T) => boolean) {
  return items.slice(0, items.findLastIndex((item) => !isEmpty(item)) + 1);
}

/** Every formula gives 2, or else empty text, for which Google sends no value at all. */
function cellData({ value, format }: StoredCell = {}, withFormulas: boolean) {
  const effectiveValue = value?.formulaValue ? !value.formulaValue.includes('""') && { numberValue: 2 } : value;
  return {
    ...(effectiveValue && { effectiveValue }),
    ...(withFormulas && value?.formulaValue && { userEnteredValue: value }),
    ...(format && { effectiveFormat: { numberFormat: format } }),
  };
}

function get(sheets: StoredSheet[], query: URLSearchParams) {
  const range = query.get('ranges');
  const withFormulas = /userEnteredValue/.test(query.get('fields') ?? '');
  const summary = ({ rows: _, metadata, ...properties }: StoredSheet) => ({
    properties: { ...properties, sheetType: 'GRID' },
    ...(metadata.length > 0 && !range && { developerMetadata: metadata }),
  });
  if (!range) return { sheets: sheets.map(summary) };
  const [, quoted, first, last] = /^'((?:[^']|'')*)'!(\d+):(\d+)$/.exec(range) ?? [];
  const sheet = sheets.find(({ title }) => title === quoted?.replaceAll("''", "'"));
  check(sheet, `Unable to parse range: ${range}`);
  check(Number(first) <= sheet.gridProperties.rowCount, `Range (${range}) exceeds grid limits.`);
  const isEmpty = (data: object) => Object.keys(data).length === 0;
  const rows = Array.from(sheet.rows.slice(Number(first) - 1, Number(last)), (row = []) => {
    const values = withoutTrailing(
      Array.from(row, (cell) => cellData(cell, withFormulas)),
      isEmpty,
    );
    return values.length > 0 ? { values } : {};
  });
  const rowData = withoutTrailing(rows, isEmpty);
  return { sheets: [{ ...summary(sheet), data: [rowData.length > 0 ? { rowData } : {}] }] };
}

export function useSheets(serve = useGoogle) {
  const books = new Map<string, StoredSheet[]>();
  const google = serve('DECANT_SHEETS_ENDPOINT', ({ url, body, method }: Call) => {
    const [, id = '', isUpdate] = /^\/v4\/spreadsheets\/([\w-]+)(:batchUpdate)?$/.exec(url.pathname) ?? [];
    const sheets = books.get(id);
    if (!sheets) throw refusal(404, 'Requested entity was not found.');
    if (!isUpdate) return get(sheets, url.searchParams);
    check(method === 'POST' && body.length <= 2_000_000, 'The request is too large.');
    const { requests } = JSON.parse(String(body));
    check(requests.length > 0, 'Must specify at least one request.');
    const draft = sheets.map((sheet) => ({ ...sheet, rows: sheet.rows.slice() }));
    for (const request of requests) apply(draft, request);
    sheets.splice(0, sheets.length, ...draft);
    return {};
  });
  const createSpreadsheet = (sheets = [newSheet({})]) => {
    const id = `book-${books.size}`;
    books.set(id, sheets);
    return { url: `https://docs.google.com/spreadsheets/d/${id}/edit`, sheets };
  };
  return { google, createSpreadsheet };
}
