// From records back to columns. A column that no function changed is the one that came in, with its type and spelling.
import {
  acceptValue,
  Batch,
  type Column,
  DataError,
  DecantError,
  DOUBLE_DIGITS,
  type Field,
  isTemporal,
  LIMITS,
  packText,
  TextColumn,
  tooManyFields,
  type Value,
  ValueColumn,
} from '@decant/core';
import { inFieldOrder } from './field-order.ts';
import { isOpen, openField, unkeyed } from './open-field.ts';
import { placeOfTrace, Records } from './records.ts';
import { SourceRows } from './source-rows.ts';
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
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null) continue;
    const basis = bases[row];
    const place = basis?.places.get(name) ?? -1;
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
  const values = accepted(isTemporal(field.was?.type ?? '') ? withOwnTimes(cells, chunk, name) : cells, chunk, name);
  return [field, (field.was?.type === 'decimal' && asDecimals(values, chunk, name)) || new ValueColumn(values)];
}

/** An unchanged time is its own text, since a Temporal value has lost its offset and its last zeros. */
function withOwnTimes(cells: unknown[], { bases, indexes }: Records, name: string): unknown[] {
  return cells.map((cell, row) => {
    const basis = bases[row];
    const place = basis?.places.get(name);
    if (typeof cell !== 'object' || !basis || place === undefined) return cell;
    return cell === basis.given[place][indexes[row]] ? basis.batch.columns[place].get(indexes[row]) : cell;
  });
}

/** A column that no function changed, as if one had given each of its values. */
export function reopened(batch: Batch, names: ReadonlySet<string>): Batch {
  const [fields, columns] = [[...batch.fields], [...batch.columns]];
  for (const [place, field] of batch.fields.entries()) {
    if (!names.has(field.name) || isOpen(field)) continue;
    const alone = Records.of(batch.withColumns([field], [columns[place]]));
    [fields[place], columns[place]] = filledColumn(field.name, [...columns[place].values()], alone, field);
  }
  return batch.withColumns(fields, columns);
}

export function toBatch(chunk: Chunk): Batch {
  if (!(chunk instanceof Records)) return chunk;
  const { bases, like, origin } = chunk;
  if (chunk.length === 0) return like?.take([]).withBadRows([]) ?? Batch.fromRows([], []);
  const before = bases.find(Boolean)?.batch ?? like;
  const fields = new Map(before?.fields.map((field) => [field.name, field]));
  const sources = new SourceRows(chunk);
  const byName = cellsByName(chunk);
  const entries = inFieldOrder([...byName.keys()], before?.names ?? []).map((name): [Field, Column] => {
    const [cells = [], field] = [byName.get(name), fields.get(name)];
    const unchanged = field && sources.columnOf(field, cells);
    return unchanged ? [field, unchanged] : filledColumn(name, cells, chunk, field);
  });
  // A part of a key need not be unique.
  const keepsKey = [...fields].every(
    ([name, field]) => byName.has(name) || !(isOpen(field) ? field.was : field)?.primaryKey,
  );
  return new Batch(
    entries.map(([field]) => (keepsKey ? field : unkeyed(field))),
    { columns: entries.map(([, column]) => column), positions: sources.positions, origin },
  );
}
