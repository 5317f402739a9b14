// A misspelt option, such as `checks` or `dryrun`, would otherwise switch a safeguard off without a word.
import { RunError } from './errors.ts';
import type { ReadOptions, WriteOptions } from './options.ts';
import { quote } from './wording.ts';

type Kinds<Options> = Readonly<Record<keyof Options, 'list' | 'other'>>;

const READING: Kinds<ReadOptions> = {
  dataset: 'other',
  format: 'other',
  schema: 'other',
  types: 'other',
  encoding: 'other',
  delimiter: 'other',
  quote: 'other',
  escape: 'other',
  comment: 'other',
  header: 'other',
  range: 'other',
  nulls: 'list',
  keepBlankRows: 'other',
  padShortRows: 'other',
  expand: 'other',
  decimals: 'other',
  select: 'list',
  limit: 'other',
  query: 'other',
  parameters: 'list',
};

const WRITING: Kinds<WriteOptions> = {
  mode: 'other',
  key: 'list',
  fields: 'list',
  format: 'other',
  delimiter: 'other',
  evolve: 'other',
  deleteMissing: 'other',
  allowEmpty: 'other',
  expand: 'other',
};

/** What people write for an option, after its flag or from other libraries. */
const SLIPS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    checks: 'check',
    dryrun: 'dryRun',
    type: 'types',
    null: 'nulls',
    parameter: 'parameters',
    keys: 'key',
    primaryKey: 'key',
    sheet: 'dataset',
    separator: 'delimiter',
    columns: 'select',
  }),
);

export function checkCount(option: string, count: number | undefined): void {
  if (count === undefined || (Number.isInteger(count) && count >= 0)) return;
  throw new RunError(
    'INVALID_OPTION',
    `${option} must be a whole number, 0 or more, but is ${typeof count === 'string' ? `the text ${quote(count)}` : count}.`,
  );
}

export function checkChoice(option: string, choice: string | undefined, choices: readonly string[]): void {
  if (choice === undefined || choices.includes(choice)) return;
  throw new RunError('INVALID_OPTION', `${option} can't be ${quote(String(choice))}.`, {
    hint: `Use ${choices.join(', ')}.`,
  });
}

export function checkList(option: string, list: unknown): void {
  if (list === undefined || Array.isArray(list)) return;
  throw new RunError('INVALID_OPTION', `${option} must be an array, as in [${quote(String(list))}].`);
}

function checkAgainst(kinds: Readonly<Record<string, string>>, options: object): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !Object.hasOwn(kinds, name)) {
      const meant = SLIPS.get(name);
      throw new RunError('INVALID_OPTION', `There is no option ${quote(name)} here.`, {
        hint: meant && `Did you mean ${quote(meant)}?`,
      });
    }
    if (kinds[name] === 'list') checkList(name, value);
  }
}

export function checkReadOptions(options: ReadOptions): void {
  checkAgainst({ ...READING, since: 'other' }, options);
}

export function checkWriteOptions(options: WriteOptions): void {
  checkAgainst({ ...WRITING, dataset: 'other' }, options);
}
