import { quote, RunError } from '@decant/core';
import { spotAfter } from './read-script.ts';

/** What a command can be told. Each is also in its environment, as `DECANT_FILE_PATH` and so on. */
export type Fact = 'file_path' | 'file' | 'file_stem' | 'previous_dir' | 'input_dir' | 'script_dir';

const TOKENS: Readonly<Record<string, Fact>> = {
  previous_file: 'file_path',
  file_path: 'file_path',
  input_file: 'file_path',
  file: 'file',
  file_name: 'file',
  file_name_without_extension: 'file_stem',
  previous_dir: 'previous_dir',
  input_dir: 'input_dir',
  script_dir: 'script_dir',
};

const NAMES = Object.keys(TOKENS).join('|');
/** `${file}` is the shell's own, and `{{file}}` stands for the text `{file}`. */
const TOKEN = new RegExp(String.raw`\{(\{(?:${NAMES})\})\}|(?<![$\\])\{(${NAMES})\}`, 'g');
/** Outside quotes, this can only be meant as a token. */
const LOOKS_LIKE_TOKEN = /(?<=^|[\s=<>/])\{(?:prev|input|file|script)\w*\}/g;

export function variableOf(fact: Fact): string {
  return `DECANT_${fact.toUpperCase()}`;
}

/** `before` is the command up to the token, with `_` for each earlier token. */
export function replaceTokens(command: string, replace: (fact: Fact, before: string) => string): string {
  return command.replace(TOKEN, (_, literal: string | undefined, name: string, at: number) => {
    return literal ?? replace(TOKENS[name], command.slice(0, at).replace(TOKEN, '_'));
  });
}

/** What the command asks for, by token or by variable. */
export function factsUsedBy(command: string): Set<Fact> {
  const named = replaceTokens(command, (fact) => ` ${variableOf(fact)} `);
  return new Set(Object.values(TOKENS).filter((fact) => new RegExp(`\\b${variableOf(fact)}\\b`).test(named)));
}

export function checkTokens(slug: string, command: string): void {
  for (const { 0: text, index } of command.matchAll(LOOKS_LIKE_TOKEN)) {
    if (text.slice(1, -1) in TOKENS || spotAfter(command.slice(0, index)).quoting !== 'none') continue;
    throw new RunError('INVALID_OPTION', `The command of ${quote(slug)} has ${text}, which is not a token.`, {
      hint: `The tokens are {${Object.keys(TOKENS).join('}, {')}}.`,
    });
  }
}
