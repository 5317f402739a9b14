import {
  type BadCell,
  type Batch,
  cellTextOf,
  DataError,
  type Field,
  grouped,
  illFormedCells,
  type Notify,
  quote,
  Spool,
  type Stage,
} from '@decant/core';
import type { Cell, Change } from '../spreadsheet.ts';
import { cellOf, numberFormatOf, type Typed, typedOf } from './cell-of.ts';

export const MOST_CELLS = 10_000_000;
const MOST_COLUMNS = 18_278;
const LONGEST_TEXT = 50_000;
/** Google advises requests of at most 2 MB. */
const REQUEST_BYTES = 1_500_000;

/** A cell whose form is not settled yet: in its own type, and as text if that differs. */
type Waiting = null | [typed: Typed | null, text?: string];

export function tooManyCells(): DataError {
  return new DataError('LIMIT_EXCEEDED', `A spreadsheet holds at most ${grouped(MOST_CELLS)} cells.`, {
    hint: 'Blank cells count, and so does the copy in which new rows wait for the commit.',
  });
}

/** Keeps the rows of one sheet on this machine until the last, since one value can turn its whole column into text. */
export class SheetStage implements Stage {
  readonly fields: readonly Field[];
  /** Rows so far, with any header, and the last of them that has a value. */
  rowCount = 0;
  lastFilled = 0;
  readonly #hasHeader: boolean;
  readonly #notify: Notify;
  readonly #spool = new Spool();
  /** As text, a mix of scalars is JSON, which keeps 1 and "1" apart. */
  readonly #asText: readonly Field[];
  readonly #textColumns = new Set<number>();

  constructor(fields: readonly Field[], hasHeader: boolean, notify: Notify) {
    if (fields.length > MOST_COLUMNS) {
      throw new DataError('LIMIT_EXCEEDED', `A sheet holds at most ${grouped(MOST_COLUMNS)} columns.`);
    }
    this.fields = fields;
    this.#asText = fields.map((field) => ({ ...field, scalars: undefined }));
    this.#hasHeader = hasHeader;
    this.#notify = notify;
    if (hasHeader) this.#add([fields.map(({ name }) => [name])]);
  }

  get columnCount(): number {
    return Math.max(1, this.fields.length);
  }

  /** The fields as their cells are written. */
  get writtenFields(): Field[] {
    return this.fields.map((field, column) => (this.#textColumns.has(column) ? this.#asText[column] : field));
  }

  check(batch: Batch): BadCell[] {
    const reason = `The text is longer than the ${grouped(LONGEST_TEXT)} characters that a cell holds.`;
    const tooLong = this.fields.flatMap((field, index) => {
      if (field.type !== 'string' && field.type !== 'json' && field.type !== 'binary') return [];
      return batch.columns[index].values().flatMap((value, row) => {
        const fits = value === null || cellTextOf(value, field).length <= LONGEST_TEXT;
        return fits ? [] : [{ row, field: field.name, reason }];
      });
    });
    return [...illFormedCells(batch), ...tooLong];
  }

  async write(batch: Batch): Promise<void> {
    if ((this.rowCount + batch.length) * this.columnCount > MOST_CELLS) throw tooManyCells();
    const waiting = batch.rows().map((row) =>
      row.map((value, column): Waiting => {
        if (value === null) return null;
        const typed = typedOf(value, this.fields[column]);
        const text = cellTextOf(value, this.#asText[column]);
        if (typed === text) return [typed];
        if (typed === undefined) this.#turnToText(column, text);
        return [typed ?? null, text];
      }),
    );
    this.#add(waiting);
  }

  /** Requests that fill an empty sheet. Each names its own cells, so it is harmless to repeat. */
  *fill(sheetId: number): Generator<Change[]> {
    let rows: { values: Cell[] }[] = [];
    let [rowIndex, bytes] = [0, 0];
    const update = (): Change[] => [
      { updateCells: { start: { sheetId, rowIndex, columnIndex: 0 }, rows, fields: 'userEnteredValue' } },
    ];
    const next = this.#spool.reader();
    for (let chunk = next(); chunk; chunk = next()) {
      for (const row of JSON.parse(String(chunk)) as Waiting[][]) {
        const values = row.map((cell, column) =>
          cellOf(cell && (this.#textColumns.has(column) ? (cell[1] ?? cell[0]) : cell[0])),
        );
        const size = Buffer.byteLength(JSON.stringify({ values })) + 1;
        if (rows.length > 0 && bytes + size > REQUEST_BYTES) {
          yield update();
          [rowIndex, rows, bytes] = [rowIndex + rows.length, [], 0];
        }
        rows.push({ values });
        bytes += size;
      }
    }
    yield update();
    const formats = this.#formats(sheetId);
    if (formats.length > 0) yield formats;
  }

  close(): void {
    this.#spool.close();
  }

  #formats(sheetId: number): Change[] {
    const startRowIndex = this.#hasHeader ? 1 : 0;
    const columns = this.fields.flatMap((field, column): Change[] => {
      const numberFormat = numberFormatOf(field, this.#textColumns.has(column));
      if (!numberFormat || this.rowCount === startRowIndex) return [];
      const range = { sheetId, startRowIndex, startColumnIndex: column, endColumnIndex: column + 1 };
      return [
        {
          repeatCell: {
            range,
            cell: { userEnteredFormat: { numberFormat } },
            fields: 'userEnteredFormat.numberFormat',
          },
        },
      ];
    });
    const bold = {
      range: { sheetId, startRowIndex: 0, endRowIndex: 1 },
      cell: { userEnteredFormat: { textFormat: { bold: true } } },
      fields: 'userEnteredFormat.textFormat.bold',
    };
    return this.#hasHeader ? [...columns, { repeatCell: bold }] : columns;
  }

  #add(rows: readonly Waiting[][]): void {
    const last = rows.findLastIndex((row) => row.some((cell) => cell !== null));
    if (last >= 0) this.lastFilled = this.rowCount + last + 1;
    this.rowCount += rows.length;
    this.#spool.add(Buffer.from(JSON.stringify(rows)));
  }

  #turnToText(column: number, example: string): void {
    if (this.#textColumns.has(column)) return;
    this.#textColumns.add(column);
    const { name } = this.fields[column];
    const message = `${quote(name)} is written as text, because a cell would change ${quote(example)}.`;
    this.#notify({ code: 'STORED_AS_TEXT', message, field: name });
  }
}
