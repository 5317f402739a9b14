import { counted, type FieldType, RunError, type SqlParameter, type SqlRunner, type SqlStatement } from '@decant/core';
import { parameterOf, typedParameterOf } from './sql-parameter.ts';

/** Text is SQL, and only ever comes from the literal part of a template. */
type Part = string | SqlParameter | { readonly identifier: string };

/** A list after `IN` or `VALUES`, with or without its bracket. */
const BEFORE_LIST = /\b(?:in|values)\s*(\(\s*)?$/i;
/**
 * Quoted text, a quoted name or a comment that is complete, or else the sign that starts one which is not. In some
 * dialects a backslash escapes a quote, and in others it doesn't.
 */
const QUOTINGS = [
  /'[^']*'|"[^"]*"|`[^`]*`|--\s[^\n]*\n|\/\*.*?\*\/|(['"`]|--\s|\/\*)/gs,
  /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|--\s[^\n]*\n|\/\*.*?\*\/|(['"`]|--\s|\/\*)/gs,
];

/** A statement or a part of one, with its values kept apart from its text. Made by the `sql` tag. */
export class Sql {
  readonly parts: readonly Part[];

  constructor(parts: readonly Part[]) {
    this.parts = parts;
  }
}

function misuse(reason: string, hint?: string): RunError {
  return new RunError('INVALID_OPTION', reason, { hint });
}

function isList(value: unknown): value is readonly unknown[] | ReadonlySet<unknown> {
  return Array.isArray(value) || value instanceof Set;
}

function partsOf(value: unknown): readonly Part[] {
  if (value instanceof Sql) return value.parts;
  if (!isList(value)) return [parameterOf(value)];
  throw misuse('A list can only follow IN or VALUES.', "Use sql.join(list), or sql.typed(list, 'json') for one value.");
}

function joined(items: Iterable<unknown>, partsOfItem: typeof partsOf, separator: readonly Part[] = [', ']): Part[] {
  const parts = [...items].flatMap((item, index) => [...(index > 0 ? separator : []), ...partsOfItem(item)]);
  if (parts.length > 0) return parts;
  throw misuse('SQL has no way to write an empty list.', 'Return null in place of the statement, to skip the batch.');
}

function rowParts(item: unknown): readonly Part[] {
  return Array.isArray(item) ? ['(', ...joined(item, partsOf), ')'] : partsOf(item);
}

function partsAfter(text: string, value: unknown): readonly Part[] {
  const [start, bracket] = (isList(value) && BEFORE_LIST.exec(text)) || [];
  if (start === undefined || !isList(value)) return partsOf(value);
  if (/^in/i.test(start)) return bracket ? joined(value, rowParts) : ['(', ...joined(value, rowParts), ')'];
  // Here an array might be a row's JSON value, which must not turn into several.
  return bracket ? partsOf(value) : joined(value, rowParts);
}

const checkedTemplates = new WeakSet<TemplateStringsArray>();

/** Between quotes a placeholder is only text, and some stores would run the statement without its value. */
function checkTemplate(texts: TemplateStringsArray): void {
  if (checkedTemplates.has(texts)) return;
  if (!Array.isArray(texts?.raw) || texts.some((text) => typeof text !== 'string')) {
    throw misuse('sql is a tag for a template, in which a backslash is written twice.', 'Write sql`SELECT …`.');
  }
  const endsOpen = (text: string): boolean =>
    QUOTINGS.every((quoting) => [...text.matchAll(quoting)].some(([, opening]) => opening));
  if (texts.slice(0, -1).some(endsOpen)) {
    throw misuse(
      'A value in the SQL is between quotes, or in a comment.',
      'Leave the quotes out, and put any % into the value. For a name, use sql.identifier.',
    );
  }
  checkedTemplates.add(texts);
}

/** SQL whose values are sent apart from it, as parameters. A list after `IN` gives one for each item. */
export function sql(texts: TemplateStringsArray, ...values: readonly unknown[]): Sql {
  checkTemplate(texts);
  return new Sql(
    texts.flatMap((text, index) => [text, ...(index < values.length ? partsAfter(text, values[index]) : [])]),
  );
}

/** The name of a table or a column, quoted. Several are joined by dots, as in `sql.identifier('sales', 'orders')`. */
sql.identifier = (...names: readonly string[]): Sql => {
  if (names.length === 0 || names.some((name) => typeof name !== 'string' || name === '')) {
    throw misuse('sql.identifier takes one or more names.');
  }
  return new Sql(joined(names, (name) => [{ identifier: String(name) }], ['.']));
};

/** Values or pieces of SQL, with commas between them, or another piece of SQL. */
sql.join = (items: readonly unknown[] | ReadonlySet<unknown>, separator?: Sql): Sql => {
  if (!isList(items) || (separator !== undefined && !(separator instanceof Sql))) {
    throw misuse('sql.join takes a list, and a separator such as sql` OR `.');
  }
  return new Sql(joined(items, partsOf, separator?.parts));
};

/** A value of a type that it doesn't show by itself, such as a timestamp in ISO text, or an array as JSON. */
sql.typed = (value: unknown, type: FieldType): Sql => new Sql([typedParameterOf(value, type)]);

/** In a store's dialect. */
export function statementOf({ parts }: Sql, runner: SqlRunner): SqlStatement {
  const parameters: SqlParameter[] = [];
  const texts = parts.map((part) => {
    if (typeof part === 'string') return part;
    return 'identifier' in part ? runner.quote(part.identifier) : runner.placeholder(part, parameters.push(part));
  });
  if (parameters.length <= runner.mostParameters) return { text: texts.join(''), parameters };
  throw misuse(
    `The statement has ${counted(parameters.length, 'value')}, and ${runner.store} takes ${counted(runner.mostParameters, 'value')} at most.`,
    'Give the step a smaller batchSize.',
  );
}
