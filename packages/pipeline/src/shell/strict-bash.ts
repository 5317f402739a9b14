// Plain `pipefail` takes the closed pipe of `sort | head` for a failure, so whatever feeds a pipe is wrapped in a test.
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** How programs say that they stopped because nobody reads their output. */
export const REPORTS_CLOSED_PIPE = /broken ?pipe|\bEPIPE\b|\bSIGPIPE\b|\bsignal 13\b|^curl: \(23\)/i;

/**
 * `_decant_release` forgives SIGPIPE (141), and any other failure if the pipe is closed (`read -t 0`) and the program
 * said so. Decant reads standard error, and sends a line to descriptor 97 for each such report. The functions are
 * exported because the script may export its own, which then call them.
 */
const PRELUDE = `
exec 97<&0 </dev/null
set -a
_decant_failure=$1
_decant_hold() {
  _decant_status=$? _decant_options=$-
  set +e
  trap "_decant_release \\$? $1" EXIT
}
_decant_restore() { return "$_decant_status"; }
_decant_resume() { [[ $_decant_options != *e* ]] || set -e; _decant_restore; }
_decant_release() {
  if [[ $1 == 0 || $1 == 141 ]] || { read -t 0 -u 1 && read -r -t 1 -u 97; }; then exit 0; fi
  [[ $2 == piped ]] || echo "$1" > "$_decant_failure"
  exit "$1"
}
_decant_check_feeders() {
  _decant_status=$1
  while shift && [[ $# -gt 1 && -o pipefail ]]; do [[ $1 == 0 ]] || return "$1"; done
}
shopt -s inherit_errexit 2>/dev/null
set +a -eo pipefail
`;

/** `&& :` keeps a status for `$?` without tripping `set -e`. */
function feeder(pos: number, end: number, kind: 'piped' | 'substituted'): Wrap {
  return { pos, end, before: ` (_decant_hold ${kind}; (_decant_resume && :; `, after: ' ) )' };
}

/** `set -e` passes over the failure of `a` in `a | b && c`. */
const AFTER_LIST = `; _decant_check_feeders $? \${PIPESTATUS[@]}; _decant_restore && :`;

interface Wrap {
  readonly pos: number;
  readonly end: number;
  readonly before: string;
  readonly after: string;
}

function isPipe(node: SyntaxNode): boolean {
  return node.type === 'Pipeline' && node.commands.length > 1;
}

/** There, bash 5.2 drops the next `;`, which would garble a wrap. */
function isSubstitutionWithDocument(node: SyntaxNode): boolean {
  return (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') && /(?<!<)<<(?!<)/.test(node.text);
}

function wrapsOf(node: SyntaxNode): Wrap[] {
  if (node.type === 'Pipeline') {
    return node.commands.slice(0, -1).map(({ pos, end }) => feeder(pos, end, 'piped'));
  }
  if (node.type === 'ProcessSubstitution' && node.script?.commands.length) {
    const { commands } = node.script;
    return [feeder(commands[0].pos, commands[commands.length - 1].end, 'substituted')];
  }
  if (node.type === 'Statement' && !node.background && node.command.type === 'AndOr') {
    const { pos, end, commands, operators } = node.command;
    const hidesPipe = operators.some((operator, index) => operator === '&&' && isPipe(commands[index]));
    if (hidesPipe) return [{ pos, end, before: '', after: AFTER_LIST }];
  }
  return [];
}

function withPipesWrapped(script: string): string {
  const insertions: [at: number, text: string][] = [];
  const visit = (node: SyntaxNode): void => {
    // Bash explains its own syntax errors. Positions inside escaped backticks are those of another text.
    if (node.type === 'Script' && (node.errors?.length || node.source !== undefined)) return;
    const wraps = wrapsOf(node);
    for (const { pos, before } of wraps) insertions.push([pos, before]);
    if (!isSubstitutionWithDocument(node)) forEachChild(node, visit);
    for (const { end, after } of wraps) insertions.push([end, after]);
  };
  visit(parse(script));
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(([at, text], index) => script.slice(insertions[index - 1]?.[0] ?? 0, at) + text);
  return pieces.join('') + script.slice(insertions.at(-1)?.[0] ?? 0);
}

/**
 * How to have bash run a script. It travels in the environment, where other users' `ps` doesn't show it. Bash discards
 * the status of `<(…)`, so a failure there is written to `failureFile`.
 */
export function strictBash(script: string, failureFile: string): { args: string[]; env: Record<string, string> } {
  const run = '_decant_script=$DECANT_SCRIPT; unset DECANT_SCRIPT; eval "$_decant_script"';
  return {
    // One line, so that bash's messages count the lines of the script. It reads ~/.bashrc if its input is a socket.
    args: ['--norc', '-c', `eval "$2"; shift 2; ${run}`, 'bash', failureFile, PRELUDE],
    env: { DECANT_SCRIPT: withPipesWrapped(script) },
  };
}
