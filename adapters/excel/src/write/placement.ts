// Decides which column of the sheet each field, or each key of its objects, goes in.
import { DataError, type Field, grouped, listNames, pairFields, quote, type WriteRequest } from '@decant/core';
import { SHEET_LIMITS } from '../sheet/limits.ts';
import type { SheetColumn } from './columns.ts';
import { type FieldColumns, type StagedRows, TOO_LONG } from './staged-rows.ts';

export interface Placed {
  readonly column: SheetColumn;
  readonly index: number;
}

/** The table that rows are appended to. */
export interface ExistingTable {
  readonly names: readonly string[];
  readonly hasHeader: boolean;
  readonly left: number;
  readonly lastRow: number;
  /** Decant wrote it, and nobody has added rows below. */
  readonly isAsWritten: boolean;
}

export function checkWidth(columnCount: number): void {
  if (columnCount <= SHEET_LIMITS.columns) return;
  throw new DataError(
    'LIMIT_EXCEEDED',
    `A sheet can't have more than Excel's limit of ${grouped(SHEET_LIMITS.columns)} columns.`,
    {
      hint: 'Use --select, or another format.',
    },
  );
}

/** A key that is null in some rows and holds an object in others needs no column of its own. */
function leavesOf({ leaves }: FieldColumns): SheetColumn[] {
  const all = [...(leaves?.values() ?? [])];
  const isParent = (name: string): boolean => all.some(({ field }) => field.name.startsWith(`${name}.`));
  return all.filter(({ isEmpty, field }) => !(isEmpty && isParent(field.name)));
}

export function placeAfresh({ columns, fields }: StagedRows): Placed[] {
  const taken = new Set(fields.map(({ name }) => name));
  const chosen = columns.flatMap((candidates) => {
    const leaves = leavesOf(candidates);
    const isFree =
      leaves.every(({ field }) => !taken.has(field.name)) && taken.size + leaves.length <= SHEET_LIMITS.columns;
    if (leaves.length === 0 || !isFree) return [candidates.whole];
    for (const { field } of leaves) taken.add(field.name);
    return leaves;
  });
  return chosen.map((column, index) => ({ column, index }));
}

/** The place of each field among the table's columns, or -1. With no header, there is only the order to go by. */
function slotsOf(fields: readonly Field[], { names, hasHeader }: ExistingTable): number[] {
  if (!hasHeader && fields.length === names.length) return fields.map((_, index) => index);
  const sources = pairFields(
    fields,
    names.map((name) => ({ name, type: 'string' })),
  );
  return fields.map((_, index) => sources.indexOf(index));
}

export function checkPlaces(fields: readonly Field[], table: ExistingTable): number[] {
  const slots = slotsOf(fields, table);
  const homeless = fields.filter((_, index) => slots[index] < 0).map(({ name }) => name);
  if (homeless.length === 0) return slots;
  throw new DataError('FIELD_MISMATCH', `There is no column for ${listNames(homeless)}.`, {
    hint: `It has ${listNames(table.names)}. Use --select or --rename.`,
  });
}

export function placeUnder({ columns, fields }: StagedRows, table: ExistingTable): Placed[] {
  const own = slotsOf(fields, table);
  const chosen = columns.flatMap((candidates, index) =>
    own[index] < 0 && candidates.leaves ? leavesOf(candidates) : [candidates.whole],
  );
  const slots = checkPlaces(
    chosen.map(({ field }) => field),
    table,
  );
  return chosen
    .map((column, index) => ({ column, index: table.left + slots[index] }))
    .sort((a, b) => a.index - b.index);
}

/** Refuses what no cell can hold, and reports what became text. */
export function review(placed: readonly Placed[], { notify, placeOfRow }: WriteRequest): void {
  for (const { column } of placed) {
    const { overlongRow, misfit, field } = column;
    if (overlongRow !== undefined)
      throw new DataError('LIMIT_EXCEEDED', TOO_LONG, { ...placeOfRow?.(overlongRow), field: field.name });
    if (field.name.length > SHEET_LIMITS.characters)
      throw new DataError('LIMIT_EXCEEDED', TOO_LONG, { field: field.name });
    if (column.mixesTextIn) {
      const message = `${quote(field.name)} mixes text with other values, which a sheet can't keep apart. It may read back as one type.`;
      notify({ code: 'MIXED_TYPES_WRITTEN', message, field: field.name });
    }
    if (misfit === undefined) continue;
    const message = `${quote(field.name)} is written as text, because Excel would change ${quote(misfit)}.`;
    notify({ code: 'STORED_AS_TEXT', message, field: field.name });
  }
}
