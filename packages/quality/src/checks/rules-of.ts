import { listNames, namesOf, quote, RunError, type SourceStream } from '@decant/core';
import type { CellReader, Readers } from './cells.ts';
import type { Check } from './check.ts';
import { fieldRules } from './field-rules.ts';
import { foreignKeyRule, keptParentsRule, uniqueRule } from './key-rules.ts';
import { referenceOf } from './reference.ts';
import type { Rule } from './rule.ts';
import { columnsRule, freshnessRule, nullRatioRule, predicateRule, rowCountRule } from './table-rules.ts';

export interface Surroundings {
  /** Left out for rows that a step has made, which can't be read a second time. */
  readonly checked?: SourceStream;
  /** Where the paths in the checks start from. */
  readonly folder: string;
  readonly signal?: AbortSignal;
  /** Rows that fail an error-level rule become bad rows, and the rule passes. */
  readonly setsAside?: boolean;
}

const TABLE_KEYS = new Set([
  'name',
  'severity',
  'tolerance',
  'primaryKey',
  'uniqueKey',
  'foreignKey',
  'columns',
  'fieldsMatch',
  'rowCount',
  'where',
]);

function onOneField(reader: CellReader, check: Check): Rule[] {
  return [
    ...fieldRules(reader, check),
    ...(check.unique ? [uniqueRule('unique', [reader])] : []),
    ...(check.maxNullRatio === undefined ? [] : [nullRatioRule(reader, check.maxNullRatio)]),
    ...(check.maxAge === undefined ? [] : [freshnessRule(reader, check.maxAge)]),
    ...(check.where ? [predicateRule(check.where, reader.name)] : []),
  ];
}

/** The rules that one check stands for. One that names a field which the table lacks fails. */
export function rulesOf(check: Check, readers: Readers, { checked, folder, signal, setsAside }: Surroundings): Rule[] {
  const { field, primaryKey, uniqueKey, foreignKey, columns, rowCount, where } = check;
  const loose = field === undefined && Object.keys(check).find((key) => !TABLE_KEYS.has(key));
  if (loose) throw new RunError('INVALID_OPTION', `A check has ${quote(loose)}, but no field for it to apply to.`);

  const on = (names: string | readonly string[] | undefined, make: (found: CellReader[]) => Rule | Rule[]): Rule[] => {
    const fields = [names ?? []].flat();
    const found = fields.flatMap((name) => readers.for(name, name === field ? check : undefined) ?? []);
    if (found.length === fields.length) return fields.length === 0 ? [] : [make(found)].flat();
    const missing = fields.filter((name) => readers.indexOf(name) === undefined);
    const conclude = (): string => `There is no such field. It has ${listNames(namesOf(readers.fields))}.`;
    return check.optional
      ? []
      : [{ rule: 'field', name: `${missing.join(', ')} is present`, fields: missing, conclude }];
  };
  const rules = [
    ...on(field, ([reader]) => onOneField(reader, check)),
    ...on(primaryKey, (found) => uniqueRule('primaryKey', found)),
    ...on(uniqueKey, (found) => uniqueRule('uniqueKey', found)),
    ...(foreignKey
      ? on(foreignKey.fields, (found) => foreignKeyRule(found, referenceOf(foreignKey, checked, folder), signal))
      : []),
    ...(foreignKey && !foreignKey.reference.resource && setsAside
      ? on(foreignKey.fields, (children) =>
          on(foreignKey.reference.fields, (parents) => keptParentsRule(children, parents)),
        )
      : []),
    ...(columns ? [columnsRule(readers, columns, check.fieldsMatch)] : []),
    ...(rowCount && (rowCount.min ?? rowCount.max) !== undefined ? [rowCountRule(rowCount)] : []),
    ...(where && field === undefined ? [predicateRule(where)] : []),
  ];
  if (rules.length > 0 || check.optional) return rules;
  throw new RunError('INVALID_OPTION', 'A check has no rule in it.', { field });
}
