// Commands, against bash itself. Those that are run only print; damaged ones are only parsed, with `bash -n`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the syntax under test
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expand } from '../../packages/pipeline/src/shell/expand.ts';
import { strictBash } from '../../packages/pipeline/src/shell/strict-bash.ts';
import { checkTokens } from '../../packages/pipeline/src/shell/tokens.ts';
import { DecantError } from '../../src/index.ts';
import { mutated } from '../mutations.ts';
import { fuzzTarget, orRefusal } from '../target.ts';

const PLAIN = 'plainname';
const WORDS = [
  '"',
  "'",
  '`',
  '$(',
  '((',
  ')',
  '\\',
  '#',
  '\n',
  '|',
  '&&',
  ';',
  '<<E\n',
  '<(',
  '{file}',
  '[[ ',
  'é',
  '😀',
];
const pieces = fc.constantFrom(
  "'",
  '"',
  ' ',
  '\\',
  '$(echo ran)',
  '`echo ran`',
  '$HOME',
  '*',
  '#',
  ';',
  '\nE\n',
  'é',
  ')',
);
const names = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((parts) => `a${parts.join('')}z`);

const noise = fc.constantFrom(
  '',
  'x',
  "'\"'",
  '"\'"',
  "\\'",
  '\\"',
  "$'\\''",
  'a#b',
  '"#"',
  '$((1<<2))',
  '${U:-"}"}',
  '${#U}',
  '"é😀"',
);
const { command } = fc.letrec<{ word: string; command: string }>((tie) => {
  const around = (inner: fc.Arbitrary<string>, ...forms: string[]) =>
    fc.tuple(inner, fc.constantFrom(...forms)).map(([text, form]) => form.replace('@', () => text));
  const part = fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('{file}', '"{file}"', "'{file}'", "$'{file}'", '"${U:-{file}}"', '"${U:-"{file}"}"'),
    noise,
    around(tie('command'), '"$(@\n)"'),
  );
  return {
    word: fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => `w${parts.join('')}`),
    command: fc.oneof(
      { maxDepth: 3 },
      around(tie('word'), "printf '%s\\n' @", 'cat <<< @', 'V=@; echo "$V"'),
      fc.constantFrom(
        "cat <<E\nit's {file}\nE",
        "cat <<'E'\n\"{file}\nE",
        'cat <<-E | cat\n\t{file}\n\tE',
        'cat <<E\n E\n{file}\nE',
      ),
      around(
        tie('command'),
        "# it's\n@",
        '( @\n) | cat',
        '{ @\n} | cat && :',
        'cat <(@\n)',
        'case a in a) @\n;; esac',
        'if [[ a < b ]]; then @\nfi',
      ),
      fc.tuple(tie('command'), tie('command')).map((both) => both.join('\n')),
    ),
  };
});

function bash(args: string[], env: object = {}) {
  const { status, stdout, stderr } = spawnSync('bash', args, {
    env: { PATH: process.env.PATH, ...env },
    encoding: 'utf8',
  });
  return { status, stdout, isSilent: stderr === '' };
}

async function checkRun(text: string, file: string): Promise<string> {
  const expected = bash(['--norc', '-c', text.replaceAll('{file}', PLAIN)]);
  if (!expected.isSilent) return 'not bash';
  const expanded = await orRefusal(() => expand(text, { file }));
  if (expanded instanceof DecantError) return 'refused';
  const { args, env } = strictBash(expanded.script, '/dev/null');
  const stdout = expected.stdout.replaceAll(PLAIN, () => file);
  assert.deepEqual(bash(args, { ...expanded.env, ...env }), { ...expected, stdout });
  return 'ran';
}

async function checkParse(text: string, file: string): Promise<string> {
  await orRefusal(() => checkTokens('step', text));
  await orRefusal(() => expand(text, { file }));
  const wrapped = strictBash(text, '/dev/null').env.DECANT_SCRIPT;
  if (wrapped === text || text.includes('\0')) return 'unchanged';
  const parses = (script: string): boolean => bash(['--norc', '-n', '-c', '--', script]).isSilent;
  if (!parses(text)) return 'not bash';
  assert(parses(wrapped), `Wrapped, it is no longer bash:\n${wrapped}`);
  return 'parsed';
}

export default fuzzTarget(fc.tuple(fc.oneof(command, mutated(command, WORDS)), names), ([text, file]) =>
  typeof text === 'string' ? checkRun(text, file) : checkParse(Buffer.from(text).toString(), file),
);
