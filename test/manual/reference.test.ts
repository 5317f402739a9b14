import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { argumentsOf, BLOCKS, commandsIn, PAGES, proseOf } from './pages.ts';
import { newProgram, parse, SPECS } from './program.ts';

const { commands } = newProgram();
const CLI = PAGES.get('docs/cli.md');
/** Those of commander itself, of the benchmark and the fuzzer, and of other programs. */
const OTHER_FLAGS = ['--help', '--preserveUUID', '--replay'];
const OWN_PAGES = ['docs/performance.md'];

const flagsIn = (text: string) => [...new Set(text.match(/(?<![\w-])--[a-z][\w-]*/gi))];
const flagsOf = (name: string) => commands.find((command) => command.name() === name).options.map(({ long }) => long);
const rowOf = (name: string) => CLI.split('\n').find((line) => line.startsWith(`| \`decant ${name} `));

function tableUnder(heading: string) {
  const section = CLI.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  return flagsIn(section.match(/^\|[^|]*/gm).join());
}

test('the table of commands has just those that exist', () => {
  const listed = [...CLI.slice(0, CLI.indexOf('\n## ')).matchAll(/`decant (\w+)/g)].map(([, name]) => name);
  expect([...new Set(listed)]).toEqual(commands.map((command) => command.name()));
});

test.each([
  ['copy', ['Changing the fields', 'Copy options']],
  ['audit', ['Changing the fields', 'Audit options']],
  ['diff', ['Changing the fields', 'Diff options']],
  ['run', ['Run options']],
  ['preview', []],
  ['describe', []],
])('the reference gives %s just the options that it has', (name, own) => {
  const tables = ['Reading options', 'Output and exit codes', ...own].flatMap(tableUnder);
  expect([...new Set([...tables, ...flagsIn(rowOf(name))])].sort()).toEqual(flagsOf(name).sort());
});

test.each(['serve', 'worker'])("the service's pages have every option of %s", (name) => {
  const written = flagsIn(
    ['cli', 'service', 'resources', 'distributed'].map((page) => PAGES.get(`docs/${page}.md`)).join(),
  );
  expect(flagsOf(name).filter((flag) => !written.includes(flag))).toEqual([]);
});

test.each([...PAGES.keys()].filter((page) => !OWN_PAGES.includes(page)))(
  'every option that %s names exists',
  (page) => {
    const known = [...OTHER_FLAGS, ...commands.flatMap((command) => flagsOf(command.name()))];
    const code = proseOf(PAGES.get(page)).match(/`[^`]*`/g) ?? [];
    const ours = code.filter((span) => !/^`(npm|npx|node) /.test(span));
    expect(flagsIn(ours.join()).filter((flag) => !known.includes(flag))).toEqual([]);
  },
);

test('every command in the manual and in the help is one that Decant takes', () => {
  const inHelp = SPECS.flatMap(({ examples }) => examples.map((example) => example.slice('decant '.length)));
  const lines = [...BLOCKS.flatMap(commandsIn), ...inHelp];
  expect(lines.length).toBeGreaterThan(50);
  for (const line of lines) expect(() => parse(argumentsOf(line)), line).not.toThrow();
});

test('the SDK page has just the error codes that exist', () => {
  const codesIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, code]) => code).sort();
  expect(codesIn(PAGES.get('docs/sdk.md').split('## Errors')[1], /`([A-Z_]+)`/g)).toEqual(
    codesIn(readFileSync('packages/core/src/errors.ts', 'utf8'), /^ {2}\| '([A-Z_]+)'/gm),
  );
});
