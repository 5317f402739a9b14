import {
  DataError,
  type Field,
  type FieldType,
  given,
  listNames,
  namesOf,
  pairFields,
  primaryKeyOf,
  type WriteRequest,
  withPrimaryKey,
} from '@decant/core';
import { type Finding, isFromBson } from '../read/finding.ts';
import type { Hint, Hints } from '../server/catalog.ts';
import { type Existing, pathOf, uniqueKeysOf } from './existing.ts';
import { faultOfKey, hasOwnIds, hintOf, type Layout, noKey } from './layout.ts';
import { StoredField } from './stored-field.ts';

/** The types that `evolve` lets a field grow into. No stored value has to change for that. */
const WIDER: Partial<Record<FieldType, readonly FieldType[]>> = {
  integer: ['decimal', 'float'],
  float: ['decimal'],
  date: ['datetime', 'timestamp'],
};

function isWider(field: Field, old: Finding): boolean {
  return WIDER[old.field.type]?.includes(field.type) ?? false;
}

/** `paired` has the request's fields under the collection's names for them. */
function keyFor(request: WriteRequest, paired: readonly Field[], { hints, indexes }: Existing): string[] {
  if (request.key?.length) return primaryKeyOf(paired);
  if (request.mode !== 'upsert') return [];
  const names = namesOf(paired);
  const isUsable = (key: readonly string[]): boolean => key.length > 0 && key.every((name) => names.includes(name));
  const unique = uniqueKeysOf(indexes).filter(isUsable);
  const key = [primaryKeyOf(hints.fields), primaryKeyOf(paired), ['_id'], unique.length === 1 ? unique[0] : []].find(
    isUsable,
  );
  if (!key) throw noKey();
  return key;
}

/** The field that incoming values are converted to. */
function mergedField(incoming: Field, old: Finding | undefined, hint: Hint | undefined, evolves: boolean): Field {
  const nullable = hint?.nullable;
  if (!old || (old.kinds.length === 0 && !hint)) return { ...incoming, nullable };
  // BSON from another collection is stored as it is, so there is nothing to convert.
  const keepsOwn = (evolves && isWider(incoming, old)) || (isFromBson(incoming) && !old.isText);
  const { type, scalars } = keepsOwn ? incoming : old.field;
  // Text is read as the collection's values were spelt, and in their currency.
  const { unit, spelling, nativeType } = old.field;
  const habits = keepsOwn ? { unit } : { unit, spelling, nativeType };
  // Numbers that had to be text would be rounded if they were read as floats.
  return {
    name: old.field.name,
    type: old.isText && type === 'float' ? 'decimal' : type,
    scalars,
    nullable,
    ...habits,
  };
}

function checkNoneAdded(added: readonly Field[], known: readonly Field[]): void {
  const names = namesOf(added).filter((name) => name !== '_id');
  // A collection that has never held a document has no fields to hold the rows to.
  if (names.length === 0 || known.length === 0) return;
  throw new DataError('FIELD_MISMATCH', `There is no field for ${listNames(names)}.`, {
    hint: `It has ${listNames(namesOf(known))}. Use --evolve to add fields, or --select or --rename.`,
  });
}

/** For adding to a collection that exists. Fields are matched by name, and keep the types that it has for them. */
export function mergeLayout(request: WriteRequest, existing: Existing): Layout {
  const { findings, hints, isSampled } = existing;
  const { evolve = false, expand, fields, mode } = request;
  const known = findings.map(({ field }) => field);
  const sources = pairFields(fields, known);
  const olds = fields.map((_, index): Finding | undefined => findings[sources.indexOf(index)]);
  if (!evolve)
    checkNoneAdded(
      fields.filter((_, index) => !olds[index]),
      known,
    );
  const paired = fields.map((field, index) => ({ ...field, name: olds[index]?.field.name ?? field.name }));
  const key = keyFor(request, paired, existing);
  const fault = faultOfKey(key, request);
  if (fault) throw fault;

  const hintFor = (name: string): Hint | undefined => hints.fields.find((hint) => hint.name === name);
  const merged = paired.map((field, index) => mergedField(field, olds[index], hintFor(field.name), evolve));
  // The core fills a required field that the rows lack with nulls, and then refuses them.
  const lacking = known.filter(({ name }, index) => mode === 'append' && sources[index] < 0 && name !== '_id');
  const required = lacking.flatMap(({ name, type }) =>
    hintFor(name)?.nullable === false ? { name, type, nullable: false } : [],
  );
  const stored = withPrimaryKey([...merged, ...required], key).map(
    (field, index) => new StoredField(field, pathOf(field.name, expand), olds[index]),
  );
  return {
    stored,
    key,
    fixed: stored.filter((_, index) => !evolve && olds[index] && (isSampled || olds[index].kinds.length > 0)),
    changed: stored.slice(0, olds.length).filter(({ field }, index) => !olds[index] || isWider(field, olds[index])),
  };
}

/** A collection's hints once rows have been merged into it. Its key and its required fields stay as they were. */
export function hintsAfterMerge(layout: Layout, hints: Hints, wasEmpty: boolean): Hints {
  const byName = new Map(hints.fields.map((hint) => [hint.name, hint]));
  for (const stored of layout.stored) {
    const { nullable: _, primaryKey: __, ...hint } = hintOf(stored);
    const old = byName.get(hint.name);
    if (old && (stored.isText || layout.changed.includes(stored))) {
      byName.set(hint.name, given({ ...old, type: hint.type, isText: hint.isText }));
    } else if (!old) byName.set(hint.name, hint);
  }
  return { fields: [...byName.values()], hasGeneratedIds: !hasOwnIds(layout) && (hints.hasGeneratedIds || wasEmpty) };
}
