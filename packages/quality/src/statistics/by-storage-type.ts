import {
  type Column,
  Decimal,
  type FieldType,
  isNumeric,
  packText,
  scanTimeText,
  TextColumn,
  TIME,
  TIME_TYPES,
  textOf,
  type Value,
} from '@decant/core';
import { canonicalJson } from '../canonical.ts';
import type { StorageType } from './summary.ts';

function storageTypeOf(value: NonNullable<Value>, type: FieldType): StorageType {
  if (typeof value === 'string') {
    const shape = TIME_TYPES.some((time) => time === type) ? scanTimeText(value) : -1;
    return shape >= 0 && TIME_TYPES[shape & TIME.kindMask] === type ? (type as StorageType) : 'string';
  }
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value !== 'object' || value instanceof Decimal) return 'number';
  return value instanceof Uint8Array ? 'binary' : 'json';
}

export type TypedTexts = readonly (readonly [StorageType, TextColumn])[];

/** Splits a column into one of plain text for each storage type in it. Each has nulls where the others have values. */
export function byStorageType(column: Column, type: FieldType): TypedTexts {
  if (column instanceof TextColumn && column.type !== 'json' && column.type !== 'binary') {
    return [
      [column.holdsStrings ? 'string' : isNumeric(column.type) ? 'number' : (column.type as StorageType), column],
    ];
  }
  const texts = new Map<StorageType, (string | null)[]>();
  column.values().forEach((value, row) => {
    if (value === null) return;
    const storageType = storageTypeOf(value, type);
    const cells = texts.get(storageType) ?? new Array<string | null>(column.length).fill(null);
    cells[row] = storageType === 'json' ? canonicalJson(value) : textOf(value);
    texts.set(storageType, cells);
  });
  return [...texts].map(([storageType, cells]) => [storageType, packText(cells, 'string')]);
}
