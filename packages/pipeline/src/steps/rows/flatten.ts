import { Batch, type Column, expandObjects, type Field, indexOfField, namesOf } from '@decant/core';
import { toBatch } from '../../graph/gather.ts';
import { openField } from '../../graph/open-field.ts';
import type { AnyRow, FieldNames, Operator } from '../../graph/operator.ts';
import { typed } from '../../graph/typed.ts';
import { checkOptionNames } from '../check-options.ts';

/** The options of `flatten`. */
export interface FlattenOptions {
  /** Between a parent's name and a child's. The default is two underscores. */
  separator?: string;
  /** False opens only the outermost objects. */
  deep?: boolean;
}

function fieldOf(name: string, column: Column, before: Batch): Field {
  const index = before.fields.findIndex((field) => field.name === name);
  return before.columns[index] === column ? before.fields[index] : openField(name, before.fields[index]);
}

/** Replaces objects with a field for each key: `{ a: { b: 1 } }` gives `a__b`. Lists stay. By default, in every field. */
export function flatten<Row = AnyRow>(fields?: FieldNames<Row>, options: FlattenOptions = {}): Operator<Row> {
  checkOptionNames(options, ['separator', 'deep']);
  const { separator = '__', deep = true } = options;
  const only = fields === undefined ? undefined : ([fields].flat() as string[]);
  return {
    name: only ? `flatten ${only.join(', ')}` : 'flatten',
    settings: [only, separator, deep],
    async open(input, scope) {
      const edge = await input.asTheyCome();
      for (const name of only ?? []) if (edge.fields) indexOfField(namesOf(edge.fields), name);
      const parents = new Set<string>();
      async function* batches(): AsyncGenerator<Batch> {
        const seen = new Set<string>();
        for await (const chunk of edge.batches) {
          const batch = toBatch(chunk);
          for (const name of batch.names) seen.add(name);
          const flat = expandObjects(batch, { only, separator, deep });
          for (const name of flat.optional ?? []) parents.add(name);
          yield new Batch(
            flat.names.map((name, index) => fieldOf(name, flat.columns[index], batch)),
            flat,
          );
        }
        for (const name of only ?? []) if (seen.size > 0) indexOfField([...seen], name);
      }
      // Where a parent was null, it has left a column of nulls.
      return typed({ batches: batches(), metadata: edge.metadata }, scope, parents);
    },
  };
}
