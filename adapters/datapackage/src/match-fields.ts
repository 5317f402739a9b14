import { DataError, listNames, looseName, type Notify } from '@decant/core';

/**
 * For each field of a schema, the column that holds it, if any. The standard matches by position unless `fieldsMatch`
 * says otherwise, but where the header has every name, going by position could only put values in the wrong field.
 */
export function matchFields(
  names: readonly string[],
  columns: readonly string[],
  fieldsMatch: unknown,
  notify: Notify,
): (string | undefined)[] {
  const byLooseName = new Map(columns.map((column) => [looseName(column), column]));
  const byName = names.map((name) => (columns.includes(name) ? name : byLooseName.get(looseName(name))));
  const absent = names.filter((_, index) => byName[index] === undefined);
  const isOneToOne = new Set(byName).size === names.length;
  const mode = String(fieldsMatch ?? 'exact');
  if ((absent.length === 0 && isOneToOne) || mode === 'superset' || mode === 'partial') return byName;
  if (mode === 'exact' && columns.length === names.length) {
    const isHeaderless = columns.every((column, index) => column === `field_${index + 1}`);
    const message = `The header does not have ${listNames(absent)}, so the schema's fields are matched by position.`;
    if (absent.length > 0 && !isHeaderless) notify({ code: 'MATCHED_BY_POSITION', message });
    return [...columns];
  }
  throw new DataError('FIELD_MISMATCH', `The resource's schema has ${listNames(absent)}, but its data does not.`, {
    hint: `The data has ${listNames(columns)}.`,
  });
}
