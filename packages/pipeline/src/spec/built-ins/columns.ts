import type { ChecksDocument } from '@decant/quality';
import { z } from 'zod';
import {
  auditRows,
  check,
  dropFields,
  findReplace,
  type Replacement,
  rename,
  sample,
  select,
  setTypes,
  unpivot,
} from '../../steps/columns/index.ts';
import { locationIn } from '../locations.ts';
import { builtIn } from '../plan.ts';
import { setSchemaTypes, unpivotAsSchema, unpivotBySchema } from './by-schema.ts';
import { eachTable, withoutKey, withoutSchema, withRenamedFields } from './each-table.ts';
import { expressionOf, fromPython, wholeName } from './python-patterns.ts';
import {
  amount,
  count,
  fieldPattern,
  flag,
  forResources,
  mapping,
  oneOrMore,
  patternOf,
  text,
  typedName,
  word,
} from './shapes.ts';

const patterns = oneOrMore(fieldPattern);

const replacing = z.strictObject({ find: word, replace: word });

function replacementOf({ find, replace }: z.infer<typeof replacing>, regex: boolean | undefined): Replacement {
  return { find: regex ? expressionOf(find) : find, replace };
}

const newField = z.union([word, typedName]);

export const COLUMNS = {
  select: builtIn(
    'Keeps only these fields, in this order.',
    forResources({ fields: patterns }),
    ({ fields, resources }) => eachTable(resources, [select(fields.map(patternOf))]),
  ),
  dropFields: builtIn('Keeps all but these fields.', forResources({ fields: patterns }), ({ fields, resources }) =>
    eachTable(resources, [dropFields(fields.map(patternOf))]),
  ),
  delete_fields: builtIn(
    'Keeps all but these fields, whose names may be regular expressions.',
    forResources({ fields: oneOrMore(word), regex: flag.optional() }),
    ({ fields, regex, resources }) => eachTable(resources, [dropFields(fields.map((name) => wholeName(name, regex)))]),
  ),
  rename: builtIn(
    'Renames fields, given as old: new.',
    forResources({ fields: z.record(z.string(), word) }),
    ({ fields, resources }) =>
      eachTable(resources, [rename(fields)], (resource) =>
        withRenamedFields(resource, new Map(Object.entries(fields))),
      ),
  ),
  setTypes: builtIn(
    'Gives fields other types, each as TYPE or TYPE:FORMAT.',
    forResources({ types: z.record(z.string(), text) }),
    ({ types, resources }) => eachTable(resources, [setTypes(types)]),
  ),
  set_types: setSchemaTypes,
  findReplace: builtIn(
    'Replaces text in fields.',
    forResources({ fields: patterns, ...replacing.shape, regex: flag.optional() }),
    ({ fields, regex, resources, ...replacement }) =>
      eachTable(resources, [findReplace(fields.map(patternOf), replacementOf(replacement, regex))]),
  ),
  find_replace: builtIn(
    'Replaces the matches of regular expressions in fields.',
    forResources({ fields: z.array(z.strictObject({ name: word, patterns: z.array(replacing) })) }),
    ({ fields, resources }) =>
      eachTable(
        resources,
        fields.map(({ name, patterns: pairs }) =>
          findReplace(
            name,
            pairs.map(({ find, replace }) => replacementOf({ find, replace: fromPython(replace) }, true)),
          ),
        ),
      ),
  ),
  unpivot: builtIn(
    'Turns fields into rows.',
    z.union([
      forResources({
        fields: patterns,
        key: newField.optional(),
        value: newField.optional(),
        dropNulls: flag.optional(),
      }),
      unpivotAsSchema,
    ]),
    (parameters) => {
      if ('unpivot' in parameters) return unpivotBySchema(parameters);
      const { fields, resources, ...options } = parameters;
      return eachTable(resources, [unpivot(fields.map(patternOf), options)], withoutKey);
    },
  ),
  sample: builtIn(
    'Keeps some of the rows.',
    forResources({ first: count, random: count, percent: amount, every: count, seed: word, discard: flag }).partial(),
    ({ resources, ...options }) => eachTable(resources, [sample(options)]),
  ),
  check: builtIn(
    'Holds the rows to checks: a list, a Table Schema, or the path of either.',
    forResources({ checks: z.union([text, z.array(mapping), mapping]), allowEmpty: flag.optional() }),
    ({ checks, allowEmpty, resources }, folder) => {
      const located = typeof checks === 'string' ? locationIn(checks, folder) : (checks as ChecksDocument);
      return {
        ...eachTable(resources, [check(located, { allowEmpty })]),
        reads: typeof located === 'string' ? [located] : [],
      };
    },
  ),
  auditRows: builtIn(
    'Gives a row of statistics for each field, in place of the rows.',
    forResources({}),
    ({ resources }) => eachTable(resources, [auditRows()], withoutSchema),
  ),
};
