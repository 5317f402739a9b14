import type { BadCell } from '../batch/bad-row.ts';
import type { Batch } from '../batch/batch.ts';
import { type Column, nullColumn } from '../batch/column.ts';
import { TextColumn } from '../batch/text-column.ts';
import { DataError } from '../errors.ts';
import { type Field, listNames, looseName, namesOf } from '../field.ts';
import { quote } from '../wording.ts';
import { fitterFor } from './fit-column.ts';

export type BatchFitter = (batch: Batch, badCells: BadCell[]) => Batch;

/** For each of `to`, the index of the field of `from` that fills it, or -1. Exact names win over loose ones. */
export function pairFields(from: readonly Field[], to: readonly Field[]): number[] {
  const exact = new Map(from.map(({ name }, index) => [name, index]));
  const wanted = new Set(namesOf(to));
  const spare = new Map(from.flatMap(({ name }, index) => (wanted.has(name) ? [] : [[looseName(name), index]])));
  return to.map(({ name }) => {
    const index = exact.get(name) ?? spare.get(looseName(name)) ?? -1;
    if (!exact.has(name)) spare.delete(looseName(name));
    return index;
  });
}

/** The fields of `from` that have no place in `to`. */
export function unpairedFields(from: readonly Field[], to: readonly Field[]): Field[] {
  const paired = new Set(pairFields(from, to));
  return from.filter((_, index) => !paired.has(index));
}

/** Amounts in two currencies must not end up in one field. */
export function checkSameUnit(from: Field | undefined, to: Field | undefined): void {
  if (!from?.unit || !to?.unit || from.unit === to.unit) return;
  throw new DataError('FIELD_MISMATCH', `The column is in ${to.unit}, but the source is in ${from.unit}.`, {
    field: to.name,
  });
}

/** Makes the function that converts batches to a target's fields, which it matches by name. No field may be dropped. */
export function batchFitterFor(from: readonly Field[], to: readonly Field[]): BatchFitter {
  const homeless = namesOf(unpairedFields(from, to));
  if (homeless.length > 0) {
    throw new DataError('FIELD_MISMATCH', `There is no field for ${listNames(homeless)}.`, {
      hint: `It has ${listNames(namesOf(to))}. Use --select or --rename, or in a database --evolve to add fields.`,
    });
  }
  const sources = pairFields(from, to);
  for (const [index, field] of to.entries()) checkSameUnit(from[sources[index]], field);
  // Markers were turned into nulls when the rows were read. In text that is being written, they are text.
  const fitters = to.map((field, index) =>
    fitterFor(field.type === 'string' ? { ...field, missingValues: undefined } : field, from[sources[index]]),
  );
  return (batch, badCells) => {
    const columns = fitters.map((fit, index) =>
      fit(batch.columns[sources[index]] ?? nullColumn(batch.length), badCells),
    );
    return batch.withColumns(to, columns);
  };
}

function illFormedCellsOf(column: Column, field: string): BadCell[] {
  if (column instanceof TextColumn) return [];
  const cells: BadCell[] = [];
  column.values().forEach((value, row) => {
    if (typeof value !== 'string' || value.isWellFormed()) return;
    cells.push({ row, field, value, reason: `${quote(value)} has half of a surrogate pair, which UTF-8 can't hold.` });
  });
  return cells;
}

/** Finds the strings that would turn into U+FFFD in a store that keeps UTF-8. */
export function illFormedCells({ fields, columns }: Batch): BadCell[] {
  return fields.flatMap(({ name, type, scalars }, index) =>
    type === 'string' || scalars ? illFormedCellsOf(columns[index], name) : [],
  );
}
