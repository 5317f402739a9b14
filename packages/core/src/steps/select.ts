import { checkFields, indexOfField, namesOf, primaryKeyOf, withPrimaryKey } from '../field.ts';
import type { Step, SyncStepRun } from './step.ts';

/** Keeps only these fields, in this order. */
export function selectFields(names: readonly string[]): Step<SyncStepRun> {
  return {
    name: 'select',
    start(input) {
      const inputNames = namesOf(input);
      const indexes = names.map((name) => indexOfField(inputNames, name));
      const picked = checkFields(indexes.map((index) => input[index]));
      // Part of a key is no key.
      const fields = primaryKeyOf(input).every((name) => names.includes(name)) ? picked : withPrimaryKey(picked, []);
      return {
        fields,
        process: (batch) =>
          batch.withColumns(
            fields,
            indexes.map((index) => batch.columns[index]),
          ),
      };
    },
  };
}
