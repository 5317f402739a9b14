import { type BadCell, checkFields, type Field, given, indexOfField, namesOf } from '@decant/core';
import type { AnyRow, BuiltIn, FieldName } from '../../graph/operator.ts';
import { definedField, type FieldDefinition, redefined, retyping, withStepHint } from './retype.ts';

export type { FieldDefinition };

/** Gives fields other types. A row with a value that would lose something is a bad row. */
export function setTypes<Row = AnyRow>(
  types: { readonly [Name in FieldName<Row>]?: FieldDefinition } | readonly (Field & { name: FieldName<Row> })[],
): BuiltIn<Row> {
  const wanted = checkFields(
    Array.isArray(types)
      ? types.map((field: Field) => definedField(field.name, field))
      : Object.entries(given(types) as Record<string, FieldDefinition>).map((entry) => definedField(...entry)),
  );
  return {
    name: 'setTypes',
    settings: wanted,
    start(input) {
      const names = namesOf(input);
      const changes = new Map(
        wanted.map((field) => {
          const index = indexOfField(names, field.name);
          return [index, retyping(input[index], redefined(input[index], field))];
        }),
      );
      const fields = input.map((field, index) => changes.get(index)?.field ?? field);
      return {
        fields,
        process(batch) {
          const badCells: BadCell[] = [];
          const columns = batch.columns.map((column, index) => changes.get(index)?.convert(column, badCells) ?? column);
          return batch.withColumns(fields, columns).reject(badCells.map(withStepHint), batch);
        },
      };
    },
  };
}
