import { DataError } from '../errors.ts';
import { LIMITS, tooManyFields } from '../limits.ts';
import { isPlainObject, type Value } from '../values/value.ts';
import { placeOf } from './bad-row.ts';
import { type Column, ValueColumn } from './column.ts';
import type { RawBatch } from './raw-batch.ts';
import { TextColumn } from './text-column.ts';

function isFlat(column: Column): boolean {
  if (column instanceof TextColumn && column.type !== 'json') return true;
  return !column.values().some((value) => isPlainObject(value) && Object.keys(value).length > 0);
}

export interface Expansion {
  readonly separator: string;
  /** Only these columns. */
  readonly only?: readonly string[];
  /** Objects inside objects too. */
  readonly deep: boolean;
}

/** Flattens nested objects, by default to dotted names: `{a: {b: 1}}` gives `a.b`. Arrays and empty objects stay whole. */
export function expandObjects(batch: RawBatch, expansion?: Expansion): RawBatch {
  const { separator = '.', only, deep = true } = expansion ?? {};
  const length = batch.positions.length;
  const flat = new Map<string, Column | Value[]>();
  const parents = new Set(batch.optional);

  const valuesOf = (name: string): Value[] => {
    const known = flat.get(name);
    if (Array.isArray(known)) return known;
    if (flat.size >= LIMITS.fields) throw tooManyFields();
    const values = known ? [...known.values()] : new Array<Value>(length).fill(null);
    flat.set(name, values);
    return values;
  };

  const put = (name: string, row: number, value: Value, opens: boolean): void => {
    const entries = opens && isPlainObject(value) ? Object.entries(value) : [];
    if (entries.length > 0) {
      parents.add(name);
      for (const [key, item] of entries) put(name + separator + key, row, item, deep);
      return;
    }
    const values = valuesOf(name);
    if (value === null) return;
    if (values[row] !== null) {
      throw new DataError('FIELD_MISMATCH', 'A nested key and another key expand to the same name.', {
        ...placeOf(batch.origin, batch.positions[row]),
        field: name,
        hint: expansion ? 'Choose another separator.' : 'Read it without --expand.',
      });
    }
    values[row] = value;
  };

  batch.columns.forEach((column, index) => {
    const name = batch.names[index];
    const opens = only?.includes(name) ?? true;
    if ((!opens || isFlat(column)) && !flat.has(name)) flat.set(name, column);
    else for (const [row, value] of column.values().entries()) put(name, row, value, opens);
  });
  const columns = [...flat.values()].map((cells) => (Array.isArray(cells) ? new ValueColumn(cells) : cells));
  return { ...batch, names: [...flat.keys()], columns, optional: [...parents] };
}
