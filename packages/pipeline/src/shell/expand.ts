import { basename } from 'node:path';
import { quote, RunError } from '@decant/core';
import { type Spot, spotAfter } from './read-script.ts';
import { type Fact, replaceTokens, variableOf } from './tokens.ts';

export type Facts = Readonly<Partial<Record<Fact, string>>>;

const SHELL = /^(ba|da|k|z)?sh$/;
const AWK = /^[gmn]?awk$/;
const SED = /^g?sed$/;
/** These hand their arguments to a shell again. */
const RELAY = /^(eval|trap|ssh|su|watch|parallel)$/;
const INTERPRETER =
  /^([gmn]?awk|(ba|da|k|z)?sh|perl|python[\d.]*|node|ruby|php|Rscript|jq|psql|mysql|mongosh|sqlite3|duckdb)$/;
const PRINTER = /^(echo|printf|cat)$/;
/** What can stand before the name of a program. */
const PREAMBLE =
  /^(\w+=.*|[{!]|-.*|\d+\w?|if|then|elif|else|while|until|do|time|exec|command|env|sudo|nice|timeout|xargs)$/s;
const PIPE_TO_CODE = /\|\s*((ba|da|k|z)?sh|xargs|parallel|psql|mysql|mongosh|sqlite3|duckdb)(?![\w.-])/;
const AWK_RUNS_COMMANDS = /system\s*\(|\|\s*getline|(?<![|"])\|&?\s*["(]/;

/** What means nothing to any language, inside a string or, for a word, outside one. */
const PLAIN_TEXT = /^[\p{L}\p{M}\p{N}_./+,:= -]*$/u;
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}_./+,:=-]*$/u;

function runs({ words }: Spot, program: RegExp): boolean {
  return words.some((word) => program.test(basename(word)));
}

/** The word is the script of `sh -c`. */
function isInnerScript(spot: Spot): boolean {
  return !spot.isRedirected && runs(spot, SHELL) && /^-[a-z]*c$/.test(spot.words.at(-1) ?? '');
}

function isInAwkString(spot: Spot): boolean {
  return runs(spot, AWK) && !spot.isRedirected && spot.word.replace(/\\./gs, '').split('"').length % 2 === 0;
}

/** What a name must look like where another program will read it as code. Nothing, where it can only be data. */
function demandAt(spot: Spot, command: string): RegExp | undefined {
  const { quoting, word } = spot;
  const program = basename(spot.words.find((each) => !PREAMBLE.test(each)) ?? '');
  const isInDocument = quoting.endsWith('document');
  if (quoting === 'arithmetic') return PLAIN_WORD;
  if (spot.isRedirected || (program === 'cat' && !isInDocument)) return undefined;
  if (RELAY.test(program) || (isInDocument && runs(spot, SHELL))) return PLAIN_WORD;
  if (PRINTER.test(program) && PIPE_TO_CODE.test(command)) return PLAIN_WORD;
  if (PRINTER.test(program) && quoting !== 'literal document') return undefined;
  if (isInDocument) return PLAIN_TEXT;
  const isPath = /^[\w./=-]*$/.test(word) && !(runs(spot, SED) && /^\d*[sy]\//.test(word));
  return /['"]/.test(word) || (!isPath && (runs(spot, INTERPRETER) || runs(spot, SED))) ? PLAIN_TEXT : undefined;
}

/** Text that ends up as it is, at a spot with this quoting. */
function literalAt({ quoting }: Spot, text: string): string {
  if (quoting === 'double') return text.replace(/[$`"\\]/g, '\\$&');
  if (quoting === 'ansi') return text.replace(/['\\]/g, '\\$&');
  const quoted = text.replaceAll("'", String.raw`'\''`);
  return quoting === 'single' ? quoted : `'${quoted}'`;
}

function referenceAt({ quoting }: Spot, variable: string): string {
  const reference = `\${${variable}}`;
  if (quoting === 'single') return `'"${reference}"'`;
  if (quoting === 'ansi') return `'"${reference}"$'`;
  return quoting === 'none' ? `"${reference}"` : reference;
}

/** A reference to an environment variable, after the start of a command. Nothing, if its value would be code there. */
export function variableAt(before: string, command: string, variable: string, value: string): string | undefined {
  const spot = spotAfter(before);
  if (spot.quoting === 'comment' || before.endsWith('\\')) return `\${${variable}}`;
  if (isInnerScript(spot)) {
    const inner = variableAt(spot.word, command, variable, value);
    return inner && literalAt(spot, inner);
  }
  if ((isInAwkString(spot) ? PLAIN_WORD : demandAt(spot, command))?.test(value) === false) return undefined;
  return spot.quoting === 'literal document' ? value : referenceAt(spot, variable);
}

/**
 * Turns tokens into references to variables, quoted to suit their place, so that bash never reads a name as code. Where
 * the command itself hands a name to another language, it is escaped (awk, `sh -c`) or else must be a plain one.
 */
export function expand(command: string, facts: Facts): { script: string; env: Record<string, string> } {
  const env = Object.fromEntries(Object.entries(facts).map(([fact, value]) => [variableOf(fact as Fact), value]));

  const textFor = (fact: Fact, before: string): string => {
    const spot = spotAfter(before);
    const value = facts[fact] ?? '';
    const variable = variableOf(fact);
    if (spot.quoting === 'comment') return '';
    if (isInnerScript(spot)) return literalAt(spot, textFor(fact, spot.word));
    const isForAwk = isInAwkString(spot);
    if (isForAwk && !AWK_RUNS_COMMANDS.test(command)) {
      env[`${variable}_FOR_AWK`] = value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
      return referenceAt(spot, `${variable}_FOR_AWK`);
    }
    if ((isForAwk ? PLAIN_WORD : demandAt(spot, command))?.test(value) === false) {
      const reason = `The command has a token inside another program's code, where ${quote(value)} would be read as code.`;
      throw new RunError('INVALID_OPTION', reason, {
        hint: `Give the token as an argument of its own, or read the environment variable ${variable}.`,
      });
    }
    if (spot.quoting === 'literal document') return value;
    const looksLikeOption = spot.word === '' && spot.quoting !== 'document' && /^[-+@]/.test(value);
    return (looksLikeOption ? './' : '') + referenceAt(spot, variable);
  };

  return { script: replaceTokens(command, textFor), env };
}
