import { BSON, type Element, type RawValue } from './elements.ts';

export function documentOf(elements: Iterable<Element>): Buffer {
  const all = [...elements];
  const size = all.reduce((sum, [name, { bytes }]) => sum + Buffer.byteLength(name) + bytes.length + 2, 5);
  const document = Buffer.allocUnsafe(size);
  let at = document.writeInt32LE(size);
  for (const [name, { type, bytes }] of all) {
    document[at++] = type;
    at += document.write(name, at);
    document[at++] = 0;
    document.set(bytes, at);
    at += bytes.length;
  }
  document[at] = 0;
  return document;
}

export function rawObject(members: Readonly<Record<string, RawValue>>): RawValue {
  return { type: BSON.object, bytes: documentOf(Object.entries(members)) };
}

export function rawArray(items: readonly RawValue[]): RawValue {
  return { type: BSON.array, bytes: documentOf(items.map((item, index) => [String(index), item])) };
}

export function rawString(text: string): RawValue {
  const bytes = Buffer.from(`....${text}\0`);
  bytes.writeInt32LE(bytes.length - 4);
  return { type: BSON.string, bytes };
}

export function rawDouble(number: number): RawValue {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeDoubleLE(number);
  return { type: BSON.double, bytes };
}
