// What a database column's type can't say about its field is kept in a comment, such as /* decant:1 {"unit":"€"} */.
import { RunError } from '../errors.ts';
import { FIELD_TYPES, type Field, type Spelling } from '../field.ts';
import { isPlainObject } from '../values/value.ts';

const VERSION = 1;
const OPENING = '/* decant:';
const NOTE = /^\/\* decant:(\d+) (.*?) \*\//s;

type NotedTrait = 'type' | 'scalars' | 'label' | 'description' | 'unit' | 'analyticalType' | 'missingValues';

export interface ColumnNote extends Partial<Pick<Field, NotedTrait | 'spelling'>> {
  /** The field's name, and the column's at the time, so that a later rename wins. */
  readonly renamed?: readonly [field: string, column: string];
  /** Decant chose the column's limits, to leave room. */
  readonly roomy?: boolean;
}

type Test = (value: unknown) => boolean;

const isString: Test = (value) => typeof value === 'string';
const isBoolean: Test = (value) => typeof value === 'boolean';
const isStrings: Test = (value) => Array.isArray(value) && value.every(isString);

function isOneOf(choices: readonly unknown[]): Test {
  return (value) => choices.includes(value);
}

/** The entries that pass their tests. People can edit a comment, so nothing else in it counts. */
function soundEntries(value: unknown, tests: Readonly<Record<string, Test>>): [string, unknown][] {
  const entries = isPlainObject(value) ? Object.entries(value) : [];
  return entries.filter(([key, item]) => Object.hasOwn(tests, key) && tests[key](item));
}

const SPELLING_TESTS: Readonly<Record<keyof Spelling, Test>> = {
  decimalMark: isOneOf(['.', ',']),
  groupMark: isString,
  affixes: isBoolean,
  order: isOneOf(['dmy', 'mdy']),
  pattern: isString,
  utc: isBoolean,
  trueValues: isStrings,
  falseValues: isStrings,
};

const TESTS: Readonly<Record<keyof ColumnNote, Test>> = {
  type: isOneOf(FIELD_TYPES),
  scalars: isBoolean,
  label: isString,
  description: isString,
  unit: isString,
  analyticalType: isOneOf(['flag', 'discrete', 'range', 'set', 'typeless']),
  missingValues: isStrings,
  spelling: (value) => isPlainObject(value) && soundEntries(value, SPELLING_TESTS).length === Object.keys(value).length,
  renamed: (value) => isStrings(value) && (value as string[]).length === 2,
  roomy: isBoolean,
};

/** The last one counts, for the words before it may quote another. */
function findNote(text: string): { start: number; end: number; version: number; json: string } | undefined {
  const start = text.lastIndexOf(OPENING);
  const [whole, version, json] = (start >= 0 && NOTE.exec(text.slice(start))) || [];
  return whole === undefined ? undefined : { start, end: start + whole.length, version: Number(version), json };
}

/** What follows a column's description. Empty if there is nothing to note, and nothing there to mistake for a note. */
export function columnNoteText(note: ColumnNote, description = ''): string {
  // A star could end the comment, or open another.
  const json = JSON.stringify(note).replaceAll('*', '\\u002a');
  return json === '{}' && !description.includes(OPENING) ? '' : `${OPENING}${VERSION} ${json} */`;
}

export function withoutColumnNote(text: string): string {
  const found = findNote(text);
  return found ? text.slice(0, found.start).replace(/ $/, '') + text.slice(found.end) : text;
}

/** The note in a piece of text. One that somebody has garbled counts as none. */
export function columnNoteIn(text: string): ColumnNote {
  const { version = VERSION, json = '{}' } = findNote(text) ?? {};
  if (version > VERSION) {
    const reason = `A later version of Decant wrote this table (column notes of version ${version}).`;
    throw new RunError('UNSUPPORTED', reason, { hint: 'Upgrade Decant.' });
  }
  try {
    return Object.fromEntries(soundEntries(JSON.parse(json), TESTS));
  } catch {
    return {};
  }
}
