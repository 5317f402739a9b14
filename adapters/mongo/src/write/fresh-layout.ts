import { namesOf, primaryKeyOf, type WriteRequest, withPrimaryKey } from '@decant/core';
import { type Existing, pathOf } from './existing.ts';
import { faultOfKey, type Layout, noKey } from './layout.ts';
import { StoredField } from './stored-field.ts';

function keyFor(request: WriteRequest, existing: Existing | undefined): string[] {
  const names = namesOf(request.fields);
  const isDeclared = Boolean(request.key?.length);
  const old = primaryKeyOf(existing?.hints.fields ?? []);
  const key =
    !isDeclared && old.length > 0 && old.every((name) => names.includes(name)) ? old : primaryKeyOf(request.fields);
  const fault = faultOfKey(key, request);
  if (fault) {
    if (isDeclared || request.mode === 'upsert') throw fault;
    request.notify({ code: 'KEY_NOT_KEPT', message: fault.message });
    return [];
  }
  if (key.length > 0 || request.mode !== 'upsert') return key;
  if (names.includes('_id')) return ['_id'];
  throw noKey();
}

/** For a collection that is made anew. A replacement takes the rows' fields, in the BSON types that it had for them. */
export function freshLayout(request: WriteRequest, existing: Existing | undefined): Layout {
  const key = keyFor(request, existing);
  const stored = withPrimaryKey(request.fields, key).map((field) => {
    const kinds = existing?.findings.find((old) => old.field.name === field.name)?.kinds ?? [];
    return new StoredField(field, pathOf(field.name, request.expand), { kinds, isText: false });
  });
  return { stored, key, fixed: [], changed: [] };
}
