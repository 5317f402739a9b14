// What a Table Schema says beyond fields and types, and how much of it holds for a new version of the rows.
import { textReaderFor } from '../conversion/read-text.ts';
import { type Field, isTemporal } from '../field.ts';
import { isPlainObject } from '../values/value.ts';
import { without } from '../without.ts';
import { fromTableSchema } from './read.ts';
import type { TableSchema } from './types.ts';
import { toTableSchema } from './write.ts';

/** A Table Schema with whatever else its author put in it. */
export interface OpenSchema {
  fields: { name: string; type?: string; format?: string; [property: string]: unknown }[];
  [property: string]: unknown;
}

type OpenField = OpenSchema['fields'][number];

/** These say how values are spelt, which is plainly once they are written again. */
const OF_SPELLING = ['bareNumber', 'trueValues', 'falseValues', 'missingValues', 'example', 'decant'];
const OF_MARKS = ['decimalChar', 'groupChar'];
const OF_TYPE = ['type', 'format', 'constraints', 'categories', 'categoriesOrdered'];
const BOUNDS = ['minimum', 'maximum', 'enum', 'exclusiveMinimum', 'exclusiveMaximum'];

/** Bounds are spelt as the values were. One that can't be read is left out. */
function withPlainBounds(constraints: object, declared: Field): object {
  const read = textReaderFor(declared, declared.spelling ?? {});
  const entries = Object.entries(constraints).flatMap(([key, bound]) => {
    if (!BOUNDS.includes(key)) return [[key, bound]];
    const plain = [bound].flat().map((each) => read(String(each)));
    return plain.every((each) => typeof each === 'string') ? [[key, Array.isArray(bound) ? plain : plain[0]]] : [];
  });
  return Object.fromEntries(entries);
}

/** A field keeps its old description. If its values are of the same type, it keeps its constraints and its finer type. */
function redescribeField(field: Field, old: OpenField | undefined): OpenField {
  const [fresh] = toTableSchema([field]).fields;
  // Otherwise other readers would take "" for a missing value, and find the constraint broken.
  const markers = field.type === 'string' && field.nullable === false ? { missingValues: [] } : {};
  if (!old) return { ...fresh, ...markers };
  const [declared] = fromTableSchema({ fields: [old] } as TableSchema);
  const isSame = declared.type === field.type;
  // One type in Table Schema covers two of ours for numbers and for times, which are alike, and for text and bytes.
  const isAlike = isSame || (old.type ?? 'any') === 'any' || (old.type === fresh.type && old.type !== 'string');
  if (!isAlike) return { ...without(old, [...OF_SPELLING, ...OF_MARKS, ...OF_TYPE]), ...fresh, ...markers };
  const isIso = field.type === 'date' && declared.spelling?.pattern === '%Y-%m-%d';
  const isPatterned = isTemporal(declared.type) && (old.format ?? 'default') !== 'default' && !isIso;
  const kept = isPlainObject(old.constraints) ? old.constraints : {};
  const constraints = { ...(isPatterned ? withPlainBounds(kept, declared) : kept), ...fresh.constraints };
  // A format meant nothing beside no type, and might be untrue of the type that the field now gets.
  const losesFormat = isPatterned || (old.type ?? 'any') === 'any';
  const untrue = [...(losesFormat ? ['format'] : []), ...(declared.spelling?.decimalMark === '.' ? [] : OF_MARKS)];
  return {
    ...without(old, [...OF_SPELLING, ...untrue, 'constraints']),
    ...fresh,
    ...(isSame && old.type && { type: old.type }),
    ...(Object.keys(constraints).length > 0 && { constraints }),
    ...markers,
  };
}

/** The schema of rows with these fields, in plain spelling, with all that `old` says and that is still true. */
export function redescribe(fields: readonly Field[], old: OpenSchema | undefined): OpenSchema {
  const byName = new Map(old?.fields.map((field) => [field.name, field]));
  const hasAll = (key: unknown): boolean => [key].flat().every((part) => fields.some(({ name }) => name === part));
  const { primaryKey = hasAll(old?.primaryKey) ? old?.primaryKey : undefined } = toTableSchema(fields);
  return {
    ...without(old ?? {}, ['missingValues', 'fieldsMatch']),
    fields: fields.map((field) => redescribeField(field, byName.get(field.name))),
    primaryKey,
    uniqueKeys: Array.isArray(old?.uniqueKeys) ? old.uniqueKeys.filter(hasAll) : undefined,
  };
}
