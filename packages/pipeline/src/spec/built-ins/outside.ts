import { z } from 'zod';
import type { AnyRow } from '../../graph/operator.ts';
import type { RowsStep } from '../../graph/to-operator.ts';
import { execute, httpJson, query, type Sql, sql } from '../../steps/outside/index.ts';
import { locationIn } from '../locations.ts';
import { pathFor, stemOf, withAdded } from '../package.ts';
import { builtIn, type StreamPlan } from '../plan.ts';
import { eachTable, withoutSchema } from './each-table.ts';
import { anyValue, count, flag, forResources, names, oneOrMore, text, word } from './shapes.ts';

const statementParameters = {
  database: text,
  values: z.record(z.string(), anyValue).default({}).describe('What each {name} in the SQL stands for.'),
  fields: names
    .default([])
    .describe('With these, it runs for each batch of rows, and {field} is the list of its values.'),
  batchSize: count.optional(),
};

/** Braces around anything but a known name are left as they are. */
function bound(statement: string, values: Readonly<Record<string, unknown>>): Sql {
  const texts = [''];
  const parameters: unknown[] = [];
  for (const part of statement.split(/(\{[^{}]+\})/)) {
    const name = /^\{(.+)\}$/s.exec(part)?.[1];
    if (name === undefined || !Object.hasOwn(values, name)) texts[texts.length - 1] += part;
    else texts[parameters.push(values[name])] = '';
  }
  return sql(Object.assign(texts, { raw: texts }), ...parameters);
}

function listsOf(rows: readonly AnyRow[], fields: readonly string[]): Record<string, Set<unknown>> {
  return Object.fromEntries(fields.map((field) => [field, new Set(rows.map((row) => row[field]))]));
}

function adding(name: string, step: RowsStep, location: string): StreamPlan {
  return {
    reads: [location],
    transform: (pack, context) =>
      withAdded(pack, [
        { descriptor: { name, path: pathFor(name) }, rows: context.graph.step(step, [], context.name) },
      ]),
  };
}

const jsonPath = z.union([text, z.array(z.union([z.string(), z.int()]))]);

const paging = z.union([
  z.enum(['link', 'none']),
  z.strictObject({ next: jsonPath }),
  z.strictObject({ cursor: jsonPath, parameter: text }),
  z.strictObject({ page: text }),
  z.strictObject({ offset: text }),
]);

export const OUTSIDE = {
  query: builtIn(
    'Adds the rows of a query, or puts them in the place of each batch that it is given.',
    forResources({ ...statementParameters, sql: text, name: text.default('query') }),
    ({ database, sql: statement, values, fields, batchSize, name, resources }, folder) => {
      const location = locationIn(database, folder);
      if (fields.length === 0) return adding(name, query(location, bound(statement, values)), location);
      const step = query(location, (rows) => bound(statement, { ...values, ...listsOf(rows, fields) }), { batchSize });
      return { ...eachTable(resources, [step], withoutSchema), reads: [location] };
    },
  ),
  execute: builtIn(
    'Runs SQL, once or for each batch. The rows pass on.',
    forResources({
      ...statementParameters,
      sql: oneOrMore(text),
      when: z.enum(['after commit', 'immediately']).optional(),
      transaction: flag.optional(),
    }),
    ({ database, sql: statements, values, fields, resources, ...options }, folder) => {
      const location = locationIn(database, folder);
      const build = (lists: object): Sql[] => statements.map((statement) => bound(statement, { ...values, ...lists }));
      if (fields.length > 0) {
        const step = execute(location, (rows) => build(listsOf(rows, fields)), options);
        return { ...eachTable(resources, [step]), hasEffects: true };
      }
      const step = execute(location, build({}), options);
      return {
        hasEffects: true,
        transform(pack, { graph, name }) {
          graph.drain(graph.step(step, [], name));
          return pack;
        },
      };
    },
  ),
  httpJson: builtIn(
    'Adds the records of a paged JSON API.',
    z
      .strictObject({
        name: text,
        records: jsonPath,
        paging,
        headers: z.record(z.string(), word),
        maxPages: count,
        types: z.record(z.string(), text),
        expand: flag,
        select: names,
        limit: count,
      })
      .partial()
      .extend({ url: text }),
    ({ url, ...options }) => adding(options.name ?? stemOf(url), httpJson(url, options), url),
  ),
};
