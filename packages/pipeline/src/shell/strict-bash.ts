import { spotAfter } from './read-script.ts';

/**
 * Ends at the first failure, in any part of a pipe too. With `pipefail`, the SIGPIPE (141) of `sort | head && next` would
 * skip `next`, so the statuses of each pipe are looked at before the following command, and when a subshell ends.
 * A trap's last argument becomes `$_`, which is why that is passed along.
 */
const PRELUDE = `
_decant_piped() {
  local status
  for status in "$@"; do
    case $status in 0 | 141) ;; *) return "$status" ;; esac
  done
}
_decant_watch() {
  if [[ $_decant_level != "$BASH_SUBSHELL" ]]; then
    _decant_level=$BASH_SUBSHELL
    trap '_decant_watch "\${PIPESTATUS[@]}" "$_"' EXIT
  fi
  if [[ $# -gt 2 && \${@:$#-1:1} == 0 && "$BASH_COMMAND \${FUNCNAME[1]-}" != *_decant_piped* && ! -o pipefail ]]; then
    _decant_piped "\${@:1:$#-1}" || exit $?
  fi
}
_decant_level=
set -eT
trap '_decant_watch "\${PIPESTATUS[@]}" "$_"' DEBUG
`;

/** In `a | b || c`, a failure of `a` is one that the command has provided for. */
function withPipesHandled(script: string): string {
  return script.replace(/\|\|/g, (or, at: number) => {
    const { quoting, isPiped, isInTest } = spotAfter(script.slice(0, at));
    const endsPipe = quoting === 'none' && isPiped && !isInTest;
    return endsPipe ? ` && _decant_piped "\${PIPESTATUS[@]}" ||` : or;
  });
}

/** How to have bash run a script. It travels in the environment, where other users' `ps` doesn't show it. */
export function strictBash(script: string): { args: string[]; env: Record<string, string> } {
  const run = '_decant_script=$DECANT_SCRIPT; unset DECANT_SCRIPT; eval "$_decant_script"';
  // The last pipe needs a command after it too.
  const ending = spotAfter(`${script}\n`).quoting === 'none' ? '\n\nexit $?' : '';
  return {
    // One line, so that bash's messages count the lines of the script. It reads ~/.bashrc if its input is a socket.
    args: ['--norc', '-c', `eval "$1"; shift; ${run}`, 'bash', PRELUDE],
    env: { DECANT_SCRIPT: withPipesHandled(script) + ending },
  };
}
