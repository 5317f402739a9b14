import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { given, messageOf, RunError } from '@decant/core';
import { rethrowPlainly } from '@decant/io';
import type { Check, CheckedField, Checks, ChecksDocument } from './check.ts';

export interface LoadedChecks {
  readonly checks: readonly Check[];
  /** Where the paths in them start from. */
  readonly folder: string;
}

function checkOf({ name, constraints, categories, ...field }: CheckedField, document: ChecksDocument): Check {
  return given({
    missingValues: document.missingValues,
    enum: categories?.map((category) => (typeof category === 'object' ? category.value : category)),
    ...field,
    ...constraints,
    field: name,
    // A missing field is for the check of the columns to judge.
    optional: true,
  });
}

function checksIn(document: ChecksDocument): Check[] {
  const { fields, fieldsMatch = 'exact', primaryKey, uniqueKeys = [], foreignKeys = [], checks = [] } = document;
  return [
    ...(fields ? [{ columns: fields.map(({ name }) => name), fieldsMatch }] : []),
    ...(fields ?? []).map((field) => checkOf(field, document)),
    ...(primaryKey ? [{ primaryKey }] : []),
    ...uniqueKeys.map((uniqueKey) => ({ uniqueKey })),
    ...foreignKeys.map((foreignKey) => ({ foreignKey })),
    ...checks,
  ];
}

async function contentOf(path: string): Promise<unknown> {
  if (/\.[cm]?js$/.test(path)) return (await import(pathToFileURL(resolve(path)).href)).default;
  const { parse } = await import('yaml');
  return parse(await readFile(path, 'utf8').catch(rethrowPlainly));
}

export async function loadChecks(from: Checks): Promise<LoadedChecks> {
  const path = typeof from === 'string' ? from : undefined;
  try {
    const { validChecks } = await import('./validate.ts');
    const checks = checksIn(validChecks(path === undefined ? from : await contentOf(path)));
    if (checks.length === 0) throw new Error('It has neither fields nor checks.');
    return { checks, folder: path === undefined ? '.' : dirname(path) };
  } catch (cause) {
    throw new RunError('INVALID_OPTION', `The checks can't be read: ${messageOf(cause)}`, { dataset: path, cause });
  }
}
