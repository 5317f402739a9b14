import { type BadCell, type Column, quote, shortestSingle, textOf } from '@decant/core';
import type { Dialect, SqlColumn } from '../contracts.ts';
import { rowsWhere, shorterThan } from './cells.ts';

function beyondNativeType(dialect: Dialect, { type, field }: SqlColumn, cells: Column): number[] {
  const { range, isSingle } = dialect.nativeType(type);
  if (isSingle) return rowsWhere(cells, (value) => !Object.is(shortestSingle(value as number), value));
  if (!range || field.type !== 'integer') return [];
  const [least, greatest] = range;
  const isOutside = (value: unknown): boolean => (value as number) < least || (value as number) > greatest;
  return rowsWhere(cells, isOutside, shorterThan(least < 0 ? String(greatest).length : 0));
}

export function badCellsAt(
  rows: readonly number[],
  { field }: SqlColumn,
  cells: Column,
  problem: string,
  hint?: string,
): BadCell[] {
  return rows.map((row) => {
    const value = textOf(cells.get(row) ?? 'null');
    return { row, field: field.name, value, reason: `${quote(value)} ${problem}.`, hint };
  });
}

/** The cells that a column would change or refuse, though they keep to its field's limits. */
export function misfitsIn(dialect: Dialect, column: SqlColumn, cells: Column, hint?: string): BadCell[] {
  const rows = beyondNativeType(dialect, column, cells).concat(dialect.misfits(column, cells));
  return badCellsAt(rows, column, cells, `does not fit a column of type ${column.type || 'ANY'}`, hint);
}

/** The range of an integer of so many bytes. */
export function integerRange(bytes: number, isSigned = true): [bigint, bigint] {
  const count = 1n << BigInt(bytes * 8);
  return isSigned ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}
