import { ByteWriter, comparableTime, isNumeric, type ReadRequest, type Since, textOf } from '@decant/core';
import type { Document } from 'mongodb';
import { MISFIT, PUTS } from '../bson/from-text.ts';
import { driverValueOf } from '../bson/to-driver.ts';
import type { Hints } from '../server/catalog.ts';
import { isAddressable } from '../server/collections.ts';

/** A BSON value that is not above the start of the window. */
function lowerBound({ type, value }: Since, goesByDay: boolean): unknown {
  if (!isNumeric(type)) {
    const local = comparableTime(textOf(value), type);
    const date = new Date(goesByDay || type === 'date' ? local.slice(0, 10) : `${local.slice(0, 19)}Z`);
    return Number.isNaN(date.getTime()) ? undefined : date;
  }
  const digits = Buffer.from(textOf(value));
  const writer = new ByteWriter();
  const stored = PUTS.decimal(writer, digits, 0, digits.length);
  return stored === MISFIT ? undefined : driverValueOf({ type: stored, bytes: writer.written() });
}

export function sinceStages({ since, types, schema }: ReadRequest, hints: Hints): Document[] {
  if (!since || !isAddressable(since.field)) return [];
  // A field that is read as dates is compared by the day.
  const isPinned = types?.[since.field] !== undefined || Boolean(schema?.length);
  const bound = lowerBound(
    since,
    isPinned || hints.fields.some(({ name, type }) => name === since.field && type === 'date'),
  );
  // Unlike $gte, this keeps nulls and values of other types, for the core to judge. It uses an index all the same.
  return bound === undefined ? [] : [{ $match: { [since.field]: { $not: { $lt: bound } } } }];
}

export function limitStages({ limit }: ReadRequest): Document[] {
  // The server refuses 0, and one document is needed for the fields.
  return limit === undefined ? [] : [{ $limit: Math.max(1, limit) }];
}

export function selectStages({ select, expand }: Pick<ReadRequest, 'select' | 'expand'>): Document[] {
  if (!select?.length) return [];
  if (select.every(isAddressable))
    return [{ $project: new Map([['_id', 0], ...select.map((name) => [name, 1] as const)]) }];
  // A projection would read these names as paths or operators. Expanded, any start of a name may be a key.
  const starts = (name: string): string[] => [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index));
  const keys = expand ? select.flatMap((name) => [...starts(name), name]) : select;
  const kept = { $filter: { input: { $objectToArray: '$$ROOT' }, cond: { $in: ['$$this.k', { $literal: keys }] } } };
  return [{ $replaceWith: { $arrayToObject: kept } }];
}
