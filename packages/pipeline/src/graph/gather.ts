// From records back to columns. A column that no function changed is the one that came in, with its type and spelling.
import {
  acceptValue,
  Batch,
  type Column,
  DataError,
  DecantError,
  DOUBLE_DIGITS,
  type Field,
  LIMITS,
  packText,
  TextColumn,
  tooManyFields,
  type Value,
  ValueColumn,
} from '@decant/core';
import { openField } from './open-field.ts';
import { type Basis, placeOfTrace, Records } from './records.ts';
import type { Chunk } from './table.ts';

function cellsByName({ records }: Records): Map<string, unknown[]> {
  const byName = new Map<string, unknown[]>();
  // Records usually repeat one order of keys, which saves the look-up.
  const usualNames: string[] = [];
  const usualCells: unknown[][] = [];
  for (let row = 0; row < records.length; row++) {
    const record = records[row];
    let place = 0;
    for (const name in record) {
      if (usualNames[place] !== name) {
        const cells = byName.get(name) ?? new Array<unknown>(records.length).fill(null);
        if (byName.set(name, cells).size > LIMITS.fields) throw tooManyFields();
        usualNames[place] = name;
        usualCells[place] = cells;
      }
      usualCells[place++][row] = record[name];
    }
  }
  return byName;
}

/** An array, an object or bytes may have been edited in place. */
function isSame(cell: unknown, given: unknown, { type }: Field): boolean {
  if (!Object.is(cell, given)) return false;
  return typeof cell !== 'object' || cell === null || (type !== 'json' && type !== 'binary');
}

function accepted(cells: unknown[], chunk: Records, field: string): Value[] {
  let row = 0;
  try {
    for (; row < cells.length; row++) cells[row] = acceptValue(cells[row]);
    return cells as Value[];
  } catch (error) {
    if (!(error instanceof DecantError)) throw error;
    throw new DataError('BAD_VALUE', error.reason, { ...placeOfTrace(chunk.traceAt(row)), field, hint: error.hint });
  }
}

/** Amounts as their digits, so that they stay decimals and those left alone keep their zeros. Not if some look computed. */
function asDecimals(values: readonly Value[], { bases, indexes }: Records, name: string): Column | undefined {
  const texts = new Array<string | null>(values.length).fill(null);
  let basis: Basis | undefined;
  let place = -1;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null) continue;
    if (bases[row] !== basis) place = bases[row]?.batch.names.indexOf(name) ?? -1;
    basis = bases[row];
    const before = basis?.batch.columns[place];
    const isKept = before instanceof TextColumn && Object.is(value, basis?.given[place][indexes[row]]);
    const text = isKept ? before.textAt(indexes[row]) : typeof value === 'number' ? String(value) : null;
    if (text === null || (!isKept && (text.length > DOUBLE_DIGITS || !/\d$/.test(text)))) return undefined;
    texts[row] = text;
  }
  return packText(texts, 'decimal');
}

/** A column that holds these values of a function's, with its field. `before` is the field that it replaces. */
export function filledColumn(name: string, cells: unknown[], chunk: Records, before?: Field): [Field, Column] {
  const field = openField(name, before);
  const values = accepted(cells, chunk, name);
  return [field, (field.was?.type === 'decimal' && asDecimals(values, chunk, name)) || new ValueColumn(values)];
}

export function toBatch(chunk: Chunk): Batch {
  if (!(chunk instanceof Records)) return chunk;
  const { bases, indexes, like, origin } = chunk;
  if (chunk.length === 0) return like?.take([]).withBadRows([]) ?? Batch.fromRows([], []);
  const basis = bases.find(Boolean);
  const hasOneBasis = bases.every((each) => each === basis);
  const isWhole = indexes.length === basis?.batch.length && indexes.every((index, row) => index === row);
  const places = new Map((basis?.batch ?? like)?.fields.map((field, place) => [field.name, { field, place }]));

  const entries = [...cellsByName(chunk)].map(([name, cells]): [Field, Column] => {
    const { field, place = -1 } = places.get(name) ?? {};
    if (!basis || !field || !hasOneBasis) return filledColumn(name, cells, chunk, field);
    const given = basis.given[place];
    if (!cells.every((cell, row) => isSame(cell, given[indexes[row]], field)))
      return filledColumn(name, cells, chunk, field);
    return [field, isWhole ? basis.batch.columns[place] : basis.batch.columns[place].take(indexes)];
  });
  const positions =
    hasOneBasis && isWhole
      ? basis.batch.positions
      : indexes.map((index, row) => bases[row]?.batch.positions[index] ?? 0);
  return new Batch(
    entries.map(([field]) => field),
    { columns: entries.map(([, column]) => column), positions, origin },
  );
}
