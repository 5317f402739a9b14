import { checkChoice, checkList } from '../check-options.ts';
import { RunError } from '../errors.ts';
import { type Field, indexOfField, namesOf } from '../field.ts';
import { renameFields, snakeCaseNames, toSnakeCase } from './rename.ts';
import { selectFields } from './select.ts';
import { type Step, type SyncStepRun, startSteps } from './step.ts';

/** Changes to the fields, made after reading and in this order. Keys and checks use the names that result. */
export interface ReshapeOptions {
  /** Leaves these fields out. */
  exclude?: readonly string[];
  /** New names by old. */
  rename?: Readonly<Record<string, string>>;
  /** Restyles every field's name, and that of a dataset which is named after its source. */
  names?: 'snake';
}

function excludeFields(excluded: readonly string[]): Step<SyncStepRun> {
  return {
    name: 'exclude',
    start(input) {
      const names = namesOf(input);
      for (const name of excluded) indexOfField(names, name);
      const kept = names.filter((name) => !excluded.includes(name));
      if (kept.length === 0) throw new RunError('INVALID_OPTION', '--exclude would leave no field.');
      return selectFields(kept).start(input);
    },
  };
}

export function checkReshapeOptions({ exclude, names }: ReshapeOptions): void {
  checkList('exclude', exclude);
  checkChoice('names', names, ['snake']);
}

/** Dots stay, since one may follow the name of a schema. */
export function reshapedDatasetName(name: string | undefined, { names }: ReshapeOptions): string | undefined {
  return names ? name?.replace(/[^.]+/g, (part) => toSnakeCase(part) || part) : name;
}

export function reshapingSteps({ exclude, rename, names }: ReshapeOptions): Step[] {
  const steps = [exclude && excludeFields(exclude), rename && renameFields(rename), names && snakeCaseNames()];
  return steps.filter((step) => step !== undefined);
}

/** The fields that come out, each with the index of the one that went in. */
export function reshaped(
  input: readonly Field[],
  options: ReshapeOptions,
): { fields: readonly Field[]; indexes: number[] } {
  return {
    fields: startSteps(reshapingSteps(options), input).at(-1)?.fields ?? input,
    indexes: [...input.keys()].filter((index) => !options.exclude?.includes(input[index].name)),
  };
}
