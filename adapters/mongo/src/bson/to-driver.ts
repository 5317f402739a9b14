import { BSON as library } from 'mongodb';
import { documentOf } from './build.ts';
import { BSON, elementsOf, int32At, type RawValue, stringAt } from './elements.ts';

/** A value that the driver serializes to the same BSON, for a filter. */
export function driverValueOf(value: RawValue): unknown {
  const { type, bytes } = value;
  if (type === BSON.string) return stringAt(bytes, 0);
  if (type === BSON.int) return int32At(bytes, 0);
  if (type === BSON.array) return elementsOf(bytes).map(([, item]) => driverValueOf(item));
  // An object would put keys that look like numbers first, and the order of keys counts.
  if (type === BSON.object) return new Map(elementsOf(bytes).map(([name, item]) => [name, driverValueOf(item)]));
  return library.deserialize(documentOf([['value', value]]), { bsonRegExp: true, promoteValues: false }).value;
}
