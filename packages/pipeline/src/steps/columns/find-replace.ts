import { type Column, converterFor, type Field, RunError, ValueColumn } from '@decant/core';
import type { AnyRow, BuiltIn } from '../../graph/operator.ts';
import { type FieldPatterns, matchingNames } from './field-patterns.ts';
import { redefined } from './retype.ts';

/** One change that `findReplace` makes. */
export interface Replacement {
  /** Every occurrence is replaced. */
  readonly find: string | RegExp;
  /** After a regular expression, `$1` and `$<name>` stand for its groups. After text, it is taken as it is. */
  readonly replace: string;
}

function replacerFor({ find, replace }: Replacement): (text: string) => string {
  if (typeof replace === 'string' && find instanceof RegExp) {
    const everywhere = new RegExp(find, find.global ? find.flags : `${find.flags}g`);
    return (text) => text.replace(everywhere, replace);
  }
  if (typeof replace === 'string' && typeof find === 'string' && find !== '') {
    const literal = replace.replaceAll('$', '$$$$');
    return (text) => text.replaceAll(find, literal);
  }
  throw new RunError('INVALID_OPTION', 'A replacement needs something to find, and text to replace it with.', {
    hint: "Write it as { find: /\\s+/, replace: ' ' }.",
  });
}

/** Makes replacements in the text of some fields, one after another. A field of any other type becomes text. */
export function findReplace<Row = AnyRow>(
  fields: FieldPatterns<Row>,
  replacements: Replacement | readonly Replacement[],
): BuiltIn<Row> {
  const patterns = [fields].flat() as (string | RegExp)[];
  const replacers = [replacements].flat().map(replacerFor);
  const replacedIn = ({ name, type, missingValues }: Field): ((column: Column) => Column) => {
    // What was null stays so, though the source spelt it N/A.
    const toText = converterFor({ name, type: 'string', missingValues: type === 'string' ? undefined : missingValues });
    return (column) => {
      let texts = toText(column, []).values() as readonly (string | null)[];
      for (const replace of replacers) texts = texts.map((text) => (text === null ? null : replace(text)));
      return new ValueColumn(texts);
    };
  };
  return {
    name: 'findReplace',
    settings: { patterns, replacements },
    start(input) {
      const names = new Set(matchingNames(input, patterns));
      const changes = input.map((field) => (names.has(field.name) ? replacedIn(field) : undefined));
      const output = input.map((field) =>
        names.has(field.name) ? redefined(field, { name: field.name, type: 'string' }) : field,
      );
      return {
        fields: output,
        process: (batch) =>
          batch.withColumns(
            output,
            batch.columns.map((column, index) => changes[index]?.(column) ?? column),
          ),
      };
    },
  };
}
