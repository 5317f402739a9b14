// Inserts parcels into a staging file, on the second thread.
import Sqlite from 'better-sqlite3';
import { insertStatement, rowsPerStatement, STAGING_PRAGMAS } from './bulk-sql.ts';
import type { Parcel } from './parcel.ts';

/** `return` commits and lets go of the file. */
export type Order = Parcel | 'return';

/** One for each order. After a failure, later parcels are left alone. */
export interface Outcome {
  readonly insertedCount: number;
  readonly failure?: { readonly code?: string; readonly message: string };
}

/** The length that all of a column's texts have, as dates and codes do; -1 if there is none. */
function commonLength(cells: Float64Array, column: number, width: number): number {
  for (let at = column; at < cells.length; at += width) if (cells[at] !== cells[column]) return -1;
  return cells[column];
}

/** The texts of a statement's rows are bound once, as bytes, and SQLite cuts them apart. */
function textPlaceholder(length: number): string {
  return `CAST(substr(@bytes, ?, ${length < 0 ? '?' : length}) AS TEXT)`;
}

export class Inserter {
  readonly #handle: Sqlite.Database;
  readonly #changes: Sqlite.Statement<[], number>;
  #statements: { sql: string; many: Sqlite.Statement; one: Sqlite.Statement } | undefined;
  #failure: Outcome['failure'];

  constructor(path: string) {
    this.#handle = new Sqlite(path, { fileMustExist: true });
    this.#changes = this.#handle.prepare<[], number>('SELECT total_changes()').pluck();
    this.#handle.exec(`${STAGING_PRAGMAS}; BEGIN`);
  }

  obey(order: Order): Outcome {
    const before = Number(this.#changes.get());
    try {
      if (order === 'return') this.#handle.exec('COMMIT');
      else if (!this.#failure) this.#insert(order);
      return { insertedCount: Number(this.#changes.get()) - before };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      this.#failure = { code, message };
      return { insertedCount: Number(this.#changes.get()) - before, failure: this.#failure };
    } finally {
      if (order === 'return') this.#handle.close();
    }
  }

  #insert({ table, isText, cells, bytes }: Parcel): void {
    const width = isText.length;
    const lengths = isText.map((text, column) => (text ? commonLength(cells, column, width) : -1));
    const placeholders = isText.map((text, column) => (text ? textPlaceholder(lengths[column]) : '?'));
    const step = rowsPerStatement(isText.length * 2);
    const sql = insertStatement(table, placeholders, 1);
    if (this.#statements?.sql !== sql) {
      this.#statements = {
        sql,
        one: this.#handle.prepare(sql),
        many: this.#handle.prepare(insertStatement(table, placeholders, step)),
      };
    }
    const { one, many } = this.#statements;
    let parameters: unknown[] = [];
    for (let at = 0, start = 0; at < cells.length; ) {
      const rows = at + step * width <= cells.length ? step : 1;
      let [count, length] = [1, 0];
      if (rows === 1) parameters = [];
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < width; column++) {
          const cell = cells[at++];
          if (isText[column]) parameters[count++] = length + 1;
          // A whole number that V8 knows to be one needs no allocation.
          if (lengths[column] < 0)
            parameters[count++] = Number.isNaN(cell) ? null : (cell | 0) === cell && cell !== 0 ? cell | 0 : cell;
          if (isText[column] && cell > 0) length += cell | 0;
        }
      }
      // With the spare byte: from no bytes at all, SQLite would cut null and not the empty string.
      parameters[0] = { bytes: bytes.subarray(start, start + length + 1) };
      (rows === step ? many : one).run(...parameters);
      start += length;
    }
  }
}
