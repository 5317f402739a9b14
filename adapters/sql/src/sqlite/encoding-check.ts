import { isUtf8 } from 'node:buffer';
import { type Column, range } from '@decant/core';
import { notUtf8 } from '../columns/text-cells.ts';
import type { SqlColumn, SqlValue } from '../contracts.ts';
import type { Handle } from './file.ts';

const REPLACEMENT = '\ufffd';

/** A query as something to select from, with the columns c0, c1 and so on. */
export function asSubquery(sql: string, width: number): string {
  const names = range(0, width).map((index) => `c${index}`);
  return `(WITH decant_query(${names.join(', ')}) AS (${sql}\n) SELECT * FROM decant_query)`;
}

export function isInUtf8(handle: Handle): boolean {
  return handle.prepare('SELECT encoding FROM pragma_encoding').pluck().get() === 'UTF-8';
}

/** SQLite stores any bytes as text, and the library gives U+FFFD for those that aren't UTF-8. */
export class EncodingCheck {
  readonly #handle: Handle;
  readonly #sql: string;
  readonly #parameters: readonly SqlValue[];
  /** By index, the fields whose bytes have not been looked at. */
  readonly #unchecked: Map<number, string>;

  constructor(handle: Handle, sql: string, parameters: readonly SqlValue[], columns: readonly SqlColumn[]) {
    this.#handle = handle;
    this.#sql = asSubquery(sql, columns.length);
    this.#parameters = parameters;
    const mayHoldText = ({ field, isInferred }: SqlColumn): boolean =>
      !!isInferred || field.type === 'string' || field.type === 'json';
    this.#unchecked = new Map(
      columns.flatMap((column, index) => (mayHoldText(column) ? [[index, column.field.name]] : [])),
    );
  }

  /** The first U+FFFD in a column has all its bytes read, to tell a real one from damage. */
  checked(columns: Column[]): Column[] {
    for (const [index, field] of this.#unchecked) {
      if (!columns[index].values().some((value) => typeof value === 'string' && value.includes(REPLACEMENT))) continue;
      this.#unchecked.delete(index);
      this.#checkBytes(`c${index}`, field);
    }
    return columns;
  }

  #checkBytes(column: string, field: string): void {
    if (!isInUtf8(this.#handle)) return;
    const sql = `SELECT iif(typeof(${column}) = 'text', CAST(${column} AS BLOB), x'') FROM ${this.#sql}`;
    let row = 0;
    for (const bytes of this.#handle
      .prepare<SqlValue[], Buffer>(sql)
      .pluck()
      .iterate(...this.#parameters)) {
      row++;
      if (!isUtf8(bytes)) throw notUtf8(row, field);
    }
  }
}
