import { type OpenSchema, quote, RunError } from '@decant/core';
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
import { locate } from '../locations.ts';
import { choose, declaredFields, hasRows, type LocalResource, type Resource, withChanged } from '../package.ts';
import { builtIn, type StepContext, type StreamPlan } from '../plan.ts';
import { eachTable, through, withoutKey, withoutSchema, withRenamedFields } from './each-table.ts';
import { redeclare } from './redeclare.ts';
import {
  amount,
  anyValue,
  count,
  expressionOf,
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

/** For the steps that take any name as a regular expression, unless told not to. It matches as plain text too. */
function wholeName(name: string, regex = true): string | RegExp {
  const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return regex && literal !== name ? expressionOf(`^(?:${name}|${literal})$`) : name;
}

/** Python's `\1` and `\g<name>`, as JavaScript has them. */
function fromPython(template: string): string {
  return template.replaceAll('$', '$$$$').replace(/\\(\d+)|\\g<(\d+)>|\\g(<\w+>)/g, '$$$1$2$3');
}

const typeDefinitions = z.record(z.string(), z.union([mapping, z.null()]));

/** A definition of null removes the field. */
async function withDefinitions(
  resource: Resource,
  definitions: readonly (readonly [string | RegExp, object | null])[],
  found: Set<string | RegExp>,
  context: StepContext,
): Promise<Resource> {
  const removed: string[] = [];
  const redefine = (field: OpenSchema['fields'][number]): OpenSchema['fields'] => {
    const own = definitions.filter(([name]) =>
      typeof name === 'string' ? name === field.name : name.test(field.name),
    );
    for (const [name] of own) found.add(name);
    if (own.every(([, definition]) => definition !== null))
      return [Object.assign({}, field, ...own.map(([, each]) => each))];
    removed.push(field.name);
    return [];
  };
  const changed = await redeclare(
    resource,
    (schema) => ({ ...schema, fields: schema.fields.flatMap(redefine) }),
    context,
  );
  return hasRows(changed) && removed.length > 0 ? through(changed, [dropFields(removed)], context) : changed;
}

const setSchemaTypes = builtIn(
  'Changes the definitions of fields, in the terms of Table Schema.',
  forResources({ types: typeDefinitions.default({}), regex: flag.optional() }),
  ({ types, regex, resources }) => {
    const definitions = Object.entries(types).map(
      ([name, definition]) => [wholeName(name, regex), definition] as const,
    );
    return {
      async transform(pack, context) {
        const found = new Set<string | RegExp>();
        const changed = await withChanged(pack, choose(pack, resources), (each) =>
          withDefinitions(each, definitions, found, context),
        );
        const stray = Object.keys(types).find((_, index) => !found.has(definitions[index][0]));
        if (stray === undefined) return changed;
        throw new RunError('UNKNOWN_FIELD', `No resource has a field ${quote(stray)}.`);
      },
    };
  },
);

const replacing = z.strictObject({ find: word, replace: word });

function replacementOf({ find, replace }: z.infer<typeof replacing>, regex: boolean | undefined): Replacement {
  return { find: regex ? expressionOf(find) : find, replace };
}

const schemaField = z.looseObject({ name: word, type: z.string().optional() });

const unpivotAsSchema = forResources({
  unpivot: z.array(z.strictObject({ name: word, keys: z.record(z.string(), anyValue) })).min(1),
  extraKeyFields: z.array(schemaField),
  extraValueField: schemaField,
  regex: flag.optional(),
});

function unpivotBySchema(parameters: z.infer<typeof unpivotAsSchema>): StreamPlan {
  const added = [...parameters.extraKeyFields, parameters.extraValueField];
  const groups = parameters.unpivot.map(({ name, keys }) => {
    const field = wholeName(name, parameters.regex);
    const spelt = (key: unknown): unknown =>
      typeof key === 'string' && field instanceof RegExp ? fromPython(key) : key;
    return {
      field,
      keys: Object.fromEntries(Object.entries(keys).map(([name, key]) => [name, spelt(key)])) as typeof keys,
    };
  });
  const described = (resource: LocalResource): LocalResource => {
    const { schema } = resource.descriptor;
    const kept = schema?.fields.filter(({ name }) => !added.some((field) => field.name === name)) ?? [];
    return withoutKey({
      ...resource,
      descriptor: { ...resource.descriptor, schema: { ...schema, fields: [...kept, ...added] } },
    });
  };
  return {
    async transform(pack, context) {
      const fields = await declaredFields({ fields: added });
      const step = unpivot(groups, { key: fields.slice(0, -1), value: fields.at(-1) });
      return eachTable(parameters.resources, [step], described).transform(pack, context);
    },
  };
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
      const located = typeof checks === 'string' ? locate(checks, folder) : (checks as ChecksDocument);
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
