import { documentOf } from '../bson/build.ts';
import { asObject, BSON, EMPTY_DOCUMENT, elementsOf, type RawValue } from '../bson/elements.ts';
import type { StoredField } from './stored-field.ts';

/** The keys that some fields occupy at one level of a document. */
export type Shape = Map<string, ShapeKey>;

/** A key may have a field of its own in some rows, and nested ones in others. */
export interface ShapeKey {
  field?: StoredField;
  readonly children: Shape;
}

export function shapeOf(fields: readonly StoredField[]): Shape {
  const root: ShapeKey = { children: new Map() };
  for (const field of fields) {
    let parent = root;
    for (const name of field.path) {
      const key = parent.children.get(name) ?? { children: new Map() };
      parent.children.set(name, key);
      parent = key;
    }
    parent.field = field;
  }
  return root.children;
}

/** A document with the values of these fields turned to text. */
export function withFieldsAsText(document: Buffer, shape: Shape): Buffer {
  const convert = (value: RawValue, key: ShapeKey | undefined): RawValue => {
    if (key?.field) return key.field.asText(value);
    return key && value.type === BSON.object ? asObject(withFieldsAsText(value.bytes, key.children)) : value;
  };
  return documentOf(elementsOf(document).map(([name, value]) => [name, convert(value, shape.get(name))]));
}

/** A stored document with the incoming one's values for the fields of a shape. Its other keys stay as they are. */
export function overlaid(stored: Buffer, incoming: Buffer, shape: Shape): Buffer {
  const elements = new Map(elementsOf(stored));
  const given = new Map(elementsOf(incoming));
  for (const [name, { field, children }] of shape) {
    const [old, value] = [elements.get(name), given.get(name)];
    const nests = children.size > 0 && (value ? value.type === BSON.object : !field);
    if (nests && old?.type === BSON.object) {
      elements.set(name, asObject(overlaid(old.bytes, value?.bytes ?? EMPTY_DOCUMENT, children)));
    } else if (value) elements.set(name, old && field?.readsTheSame(value, old) ? old : value);
    else if (field) elements.delete(name);
  }
  return documentOf(elements);
}
