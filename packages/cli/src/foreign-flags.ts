const AFTER_HASH = 'Name it after a #, as in book.xlsx#Orders or shop.db#orders.';
const AS_ARGUMENT = 'A target is an argument of copy, as in: decant copy orders.csv orders.json';
const REPLACE = 'To write over what a target holds, use --mode replace.';
const QUIET = 'To leave out notices, use --log-level warn.';

/** Flags that people bring from other tools, for which the nearest in spelling would mislead. */
const ADVICE: ReadonlyMap<string, string> = new Map([
  ['--sheet', AFTER_HASH],
  ['--table', AFTER_HASH],
  ['--collection', AFTER_HASH],
  ['--dataset', AFTER_HASH],
  ['-o', AS_ARGUMENT],
  ['--out', AS_ARGUMENT],
  ['--output', AS_ARGUMENT],
  ['--force', REPLACE],
  ['--overwrite', REPLACE],
  ['--replace', REPLACE],
  ['--append', 'Use --mode append.'],
  ['--upsert', 'Use --mode upsert.'],
  ['-q', QUIET],
  ['--quiet', QUIET],
  ['--where', 'From a database, use --query. Otherwise, a pipeline has filter.'],
  ['--columns', 'Use --select.'],
  ['--no-header', 'Use --header none.'],
]);

/** Commander's message for a wrong command line, with better advice if there is any. */
export function withAdvice(message: string): string {
  const [, complaint, flag] = /^(error: unknown option '([^'=]*).*)/.exec(message) ?? [];
  return ADVICE.has(flag) ? `${complaint}\n${ADVICE.get(flag)}\n` : message;
}
