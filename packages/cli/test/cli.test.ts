import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { BINARY, decant, scratch } from '../../../test/helpers.ts';

const ORDERS = 'id,day,price\n1,25/03/2024,"2,5"\n2,01/04/2024,"3,75"\n';

function folder(files = {}) {
  const path = scratch({ 'a.csv': ORDERS, ...files });
  return { path, run: (line: string, options = {}) => decant(line.split(' '), { cwd: path(), ...options }) };
}

test('help has examples, and the version is the package’s', async () => {
  expect((await decant(['copy', '--help'])).stdout).toMatch(/Examples:\n {2}decant copy/);
  expect((await decant(['--version'])).stdout.trim()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

test('data goes to stdout, and everything else to stderr', async () => {
  const { run } = folder();
  const { code, stdout, stderr } = await run('copy - - --to ndjson --json', { input: `Orders\n\n${ORDERS}` });
  expect([code, stdout]).toEqual([
    0,
    '{"id":1,"day":"2024-03-25","price":2.5}\n{"id":2,"day":"2024-04-01","price":3.75}\n',
  ]);
  expect(JSON.parse(stderr)).toMatchObject({ rowsWritten: 2, notices: [{ code: 'TITLE_SKIPPED' }] });
});

test.each([
  ['copy a.csv', 2, /missing required argument/],
  ['copy a.csv b.csv --limit few', 2, /whole number/],
  ['copy a.csv b.xyz', 2, /--to/],
  ['preview a.csv --sheet=Q1', 2, /^error: unknown option '--sheet=Q1'\nName it after a #/],
  ['diff a.csv', 2, /takes two datasets/],
  ['preview gone.csv', 2, /^error: gone.csv: /],
  ['preview a.csv --select Price', 2, /Did you mean "price"/],
  ['copy a.csv b.csv --type price=integer', 1, /a.csv, line 2, field "price"/],
])('%s exits with %i and a message, with no stack', async (line, code, message) => {
  const result = await folder().run(line);
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test('errors come as JSON under --json, and with a stack under --log-level debug', async () => {
  const { run } = folder();
  expect(JSON.parse((await run('describe gone.csv --json')).stderr).error).toMatchObject({
    code: 'NOT_FOUND',
    where: { dataset: 'gone.csv' },
  });
  expect((await run('describe gone.csv --log-level debug')).stderr).toMatch(/^\s+at /m);
});

test('a wrong command line is an error in JSON too, and shows no password', async () => {
  const { error } = JSON.parse((await decant(['preview', 'a.csv', '--nope', '--json'])).stderr);
  expect(error).toMatchObject({ code: 'INVALID_OPTION', message: expect.stringMatching(/^unknown option '--nope'/) });
  expect((await decant(['postgres://app:hunter2@db/shop#orders'])).stderr).toMatch(/unknown command.*app:\*\*\*@db/);
});

test('the files of a glob that the shell expanded are not written over', async () => {
  const { run, path } = folder(
    Object.fromEntries(['b', 'c', 'day-9', 'day-10'].map((name) => [`${name}.csv`, 'n\n1\n'])),
  );
  for (const files of ['a.csv b.csv c.csv', 'day-10.csv day-9.csv'])
    expect((await run(`copy ${files} all.json --mode replace`)).stderr).toMatch(/Put the glob in quotes/);
  expect(readFileSync(path('b.csv'), 'utf8')).toBe('n\n1\n');
  for (const files of ['a.csv b.csv', 'a.csv ./b.csv c.csv'])
    expect((await run(`copy ${files} all.json --mode replace`)).code).toBe(0);
});

test('describe gives the facts, and a schema that --schema takes', async () => {
  const { run, path } = folder({ 'next.csv': 'id,day,price\n3,02/05/2024,"1,250"\n' });
  expect(JSON.parse((await run('describe a.csv --json')).stdout)).toMatchObject({
    rowCount: 2,
    dialect: { delimiter: ',' },
    fields: [{ type: 'integer' }, { type: 'date', reason: expect.stringContaining('day first') }, { type: 'decimal' }],
  });
  writeFileSync(path('schema.json'), (await run('describe a.csv --to schema')).stdout);
  expect((await run('copy next.csv - --to ndjson --schema schema.json')).stdout).toBe(
    '{"id":3,"day":"2024-05-02","price":1.250}\n',
  );
});

test('describe lists the datasets of a store', async () => {
  const { run } = folder();
  await run('copy a.csv s.db#one s.db#two');
  expect((await run('describe s.db')).stdout).toMatch(/one +2 +"id", "day", "price"\ntwo +2/);
});

test('a preview lines up wide characters, and fits the terminal', async () => {
  const { run } = folder({
    'w.csv': `name,n,long,last\n東京タワー,1,${'語'.repeat(90)},x\ne\u0301😀,22,short,${'y'.repeat(30)}\n`,
  });
  const lines = (await run('preview w.csv', { env: { COLUMNS: '48' } })).stdout.trimEnd().split('\n');
  expect(lines.pop()).toContain('Not shown: "last"');
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(48);
  expect(lines.slice(3).map((line) => stringWidth(/^.*\d/u.exec(line)[0]))).toEqual([19, 19]);
});

test.each([
  'preview c.csv',
  'describe c.csv',
  'audit c.csv',
  'audit c.csv --json',
  'diff a.csv c.csv',
  'copy c.csv b.csv --type id=integer',
])('control characters never come out of %s raw', async (line) => {
  const { stdout, stderr } = await folder({ 'c.csv': 'id,"n\x1b[2J"\n"\x1b]0;x\x07\x9b\u202e",1\n' }).run(line);
  expect(stdout + stderr).toContain('\\u001b');
  expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('a closed pipe is not an error', () => {
  const { path } = folder({ 'big.csv': `id,n\n${'1,2\n'.repeat(500_000)}` });
  const pipeline = `set -o pipefail; "${process.execPath}" "${BINARY}" copy big.csv - 2>&1 | head -1`;
  expect(execFileSync('bash', ['-c', pipeline], { cwd: path(), encoding: 'utf8' })).toBe('id,n\n');
});

test.each(['t.csv', 't.db#t'])('an unclosed quote on the last line leaves %s as it was', async (to) => {
  const { run, path } = folder({ 'bad.csv': `${ORDERS}3,02/04/2024,"4` });
  await run(`copy a.csv ${to}`);
  const before = readFileSync(path(to.split('#')[0]));
  expect(await run(`copy bad.csv ${to} --mode replace`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('line 4'),
  });
  expect(readFileSync(path(to.split('#')[0]))).toEqual(before);
});

test('audit, copy --check and diff exit with 1 when the data fails', async () => {
  const { run, path } = folder({
    'c.yaml': 'checks:\n  - { field: price, maximum: 3 }\n',
    'b.csv': 'id,day,price\n1,2024-03-25,2.50\n2,2024-04-01,4\n',
  });
  expect(await run('audit a.csv --check c.yaml --junit j.xml')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('line 3: 3.75 is not at most 3'),
  });
  expect(readFileSync(path('j.xml'), 'utf8')).toMatch(/failures="1".*<failure type="maximum"/s);
  const [whole, only] = [
    await run('audit a.csv --check c.yaml --json'),
    await run('audit a.csv --check c.yaml --json --checks-only'),
  ];
  expect([only.code, JSON.parse(only.stdout)]).toEqual([1, { ...JSON.parse(whole.stdout), fields: [], findings: [] }]);
  expect(await run('audit a.csv --checks-only')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('needs --check'),
  });
  expect(await run('copy a.csv t.db --check c.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nothing was committed'),
  });
  expect(await run('diff a.csv b.csv --key id')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('~ id=2: price 3.75 → 4'),
  });
  writeFileSync(path('s.yaml'), (await run('audit a.csv --suggest')).stdout);
  expect((await run('audit a.csv --check s.yaml')).code).toBe(0);
});

test('a report never overwrites data', async () => {
  const { run, path } = folder();
  expect((await run('audit a.csv --html a.csv')).code).toBe(2);
  expect(readFileSync(path('a.csv'), 'utf8')).toBe(ORDERS);
});

test('the example in the SDK runs', () => {
  const path = scratch();
  execFileSync(process.execPath, ['examples/clean-and-load.js', path()]);
  expect(readFileSync(path('paid-orders.ndjson'), 'utf8').match(/"customer":"[^a-z"]+"/g)).toHaveLength(7);
});

test('a library is loaded only by a command that needs it', async () => {
  const hooks = `export const resolve = (name, context, next) => { if (/^[@\\w][^:]*$/.test(name)) writeSync(2, name + ' '); return next(name, context); };`;
  const path = scratch({
    'hooks.mjs': `import { writeSync } from 'node:fs'; ${hooks}`,
    'register.mjs': "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);",
  });
  const loadedBy = async (...args: string[]) => {
    const env = { NODE_OPTIONS: `--import ${path('register.mjs')}` };
    return (await decant([...args, 'examples/orders.csv', '--log-level', 'error'], { env })).stderr;
  };
  expect([await loadedBy('preview'), await loadedBy('audit', '--suggest')]).toEqual(['', 'yaml ']);
});
