import { checkFields, indexOfField, namesOf } from '../field.ts';
import { distinctNames } from '../names.ts';
import type { Step, SyncStepRun } from './step.ts';

function renaming(name: string, rename: (names: string[]) => string[]): Step<SyncStepRun> {
  return {
    name,
    start(input) {
      const names = rename(namesOf(input));
      const fields = checkFields(input.map((field, index) => ({ ...field, name: names[index] })));
      return { fields, process: (batch) => batch.withColumns(fields, batch.columns) };
    },
  };
}

/** Renames fields, given as `{ old: 'new' }`. */
export function renameFields(renames: Readonly<Record<string, string>>): Step<SyncStepRun> {
  return renaming('rename', (names) => {
    for (const old of Object.keys(renames)) indexOfField(names, old);
    return names.map((name) => (Object.hasOwn(renames, name) ? renames[name] : name));
  });
}

export function toSnakeCase(name: string): string {
  if (/^_*[a-z\d]+(_[a-z\d]+)*$/.test(name)) return name;
  const spaced = name
    .normalize('NFC')
    .replace(/['’]/g, '')
    .replace(/([\p{Ll}\d])(\p{Lu})/gu, '$1 $2')
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2');
  return (spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('_');
}

/** Gives every field a snake_case name. Names that would collide get a number. */
export function snakeCaseNames(): Step<SyncStepRun> {
  return renaming('names', (names) => distinctNames(names.map(toSnakeCase)));
}
