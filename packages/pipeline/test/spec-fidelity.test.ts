import { readdirSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { lacks } from '../../../test/servers/server.ts';
import { project, specOf } from './spec-helpers.ts';

const PASS_ON =
  'from executor_util import ingest, spew\n_, descriptor, resources = ingest()\nspew(descriptor, resources)\n';

afterEach(() => vi.unstubAllEnvs());

describe('a checkpoint is stale after a change of', () => {
  test.for([
    ['step.py', `from lib import rates\n${PASS_ON}`, { 'lib/rates.py': 'from . import base', 'lib/base.py': '' }],
    ['step.ts', "import './lib/rates';\nexport default [];", { 'lib/rates.ts': "import '../base.js';", 'base.ts': '' }],
    ['step.sh', 'source "$(dirname "$0")/common.sh"; cat', { 'common.sh': '' }],
  ])('what %s imports', async ([script, text, helpers], { skip }) => {
    skip(script.endsWith('.py') && lacks('python3'));
    const { run, write } = project({ 'in.csv': 'n\n1\n', [script]: text, ...helpers }, [
      ['load', { from: 'in.csv' }],
      ['step', undefined, { cache: true }],
    ]);
    await run();
    expect((await run()).steps[1].isReused).toBe(true);
    write(Object.keys(helpers).at(-1) ?? '', '\n');
    expect((await run()).steps[1].isReused).toBe(false);
  });

  test.skipIf(lacks('python3'))("what a command's script imports, or a variable that it names", async () => {
    const command = 'python3 {script_dir}/main.py "$UNIT" > out';
    const files = { 'main.py': 'import sys, rates\nprint(rates.RATE, sys.argv[1])', 'rates.py': 'RATE = 1' };
    const { run, write, read } = project(files, [['single', { command }]]);
    const output = () => run().then(() => read('output/main/step_001_single/out'));
    vi.stubEnv('UNIT', 'kg');
    expect(await output()).toBe('1 kg\n');
    write('rates.py', 'RATE = 22');
    expect(await output()).toBe('22 kg\n');
    vi.stubEnv('UNIT', 'lb');
    expect(await output()).toBe('22 lb\n');
  });

  test('what becomes of bad rows', async () => {
    const { run } = project({ 'in.csv': 'n,w\n1,a\nx,b\n' }, [
      ['load', { from: 'in.csv' }],
      ['setTypes', { types: { n: 'integer' } }, { cache: true }],
    ]);
    await run({ onError: 'drop' });
    await expect(run()).rejects.toThrow('"x"');
  });
});

describe('what a pipeline writes is not its next input', () => {
  test.each([[{}], [{ input: '*.csv' }]])('with %o', async (settings) => {
    const { run, read, write, path } = project({ 'in.csv': 'n,w\n1,a\n2,b\n' });
    const save = { to: 'result.csv', mode: 'replace' };
    write('pipeline-spec.yaml', specOf([['split', { rows: 1 }], 'concatenate', ['save', save]], settings));
    await run({ logFile: path('run.log') });
    await run({ logFile: path('run.log') });
    expect(read('result.csv')).toBe('n,w\n1,a\n2,b\n');
  });

  test('when a command writes it', async () => {
    const { run } = project({ 'in.txt': 'b\na\n', '__pycache__/rates.pyc': '' }, [
      ['single', { command: 'sort {previous_file} > sorted' }],
      ['single', { command: 'cp {previous_file} {script_dir}/result.txt' }],
    ]);
    await run();
    expect((await run()).steps.map(({ isReused }) => isReused)).toEqual([true, true]);
  });
});

describe('values go through shell steps unchanged', () => {
  const tables = [
    '{"a":"123","b":"true","c":{"x":1.5},"d":"N/A","e":1}\n{"a":"4","b":"false","c":[1],"d":"5","e":2}\n',
    '{"name":"a","n":1,"m":2}\n{"name":"b","n":3,"m":4}\n{"name":"Total","n":4,"m":6}\n',
    '{"a":"x","b":"y"}\n{"a":null,"b":null}\n{"a":"Note: none","b":null}\n',
    '{"v":"a;b"}\n{"v":null}\n',
    '{"1":5,"2":6}\n{"1":7,"2":8}\n',
  ];
  const copy = ['multi', { command: 'cp {file_path} {file}' }];
  test.each([
    [[copy]],
    [[copy, ['load']]],
    [[copy, ['load', { from: '{previous_dir}/in.csv' }]]],
    [
      [
        ['split', { rows: 9 }],
        ['load', { from: '{previous_dir}/*.csv' }],
      ],
    ],
    [[['split', { rows: 1 }], copy]],
    [[['split', { rows: 1 }], 'concatenate']],
  ])('%j', async (steps) => {
    for (const rows of tables) {
      const { run, read } = project({ 'in.ndjson': rows }, [
        ['load', { from: 'in.ndjson' }],
        ...(steps as never[]),
        ['save', { to: 'out.ndjson' }],
      ]);
      await run();
      expect(read('out.ndjson')).toBe(rows);
    }
  });

  test('the parts of a file are typed as the whole is', async () => {
    const text = 'id,code,day\n1,5,01/02/2024\n2,N/A,03/02/2024\n3,abc,25/02/2024\n';
    const { run, read, path } = project({ 'in.csv': text }, [
      ['split', { rows: 2 }],
      ['dump_to_path', { 'out-path': 'out' }],
    ]);
    await run();
    expect(readdirSync(path('out/data'))).toEqual(['in.csv']);
    expect(read('out/data/in.csv')).toBe('id,code,day\n1,5,2024-02-01\n2,N/A,2024-02-03\n3,abc,2024-02-25\n');
  });
});

describe('a spec', () => {
  test('keeps codes and variables as they are written', async () => {
    const spec = `main:
  environment: { VERSION: 1.10 }
  pipeline:
    - run: say
      parameters: { zip: 00420, phone: +4915, exact: 1.00000000000000000001e3, 007: 0.5 }`;
    const { run, log } = project({ 'pipeline-spec.yaml': spec, 'say.sh': 'echo $VERSION $1 >&2; echo {}' });
    await run();
    expect(log).toContain('info [say] 1.10 {"zip":"00420","phone":"+4915","exact":1.00000000000000000001e3,"007":0.5}');
  });

  test.each([
    ['filter', { where: { a: { gtt: 1 } } }, 'Did you mean "gt"?'],
    ['filter', { where: 5 }, '"where" must be a mapping.'],
    ['aggregate', { by: 'a', fields: { total: { summ: 'a' } } }, 'Did you mean "sum"?'],
    ['load', { from: 'in.csv', types: { a: 'intger' } }, '"intger" is not a type'],
  ])('has its mistake in %s named before it runs', async (step, parameters, message) => {
    const mistakes = [{ message: expect.stringContaining(message) }];
    await expect(project({}, [[step, parameters]]).run()).rejects.toMatchObject({ mistakes });
  });

  test.each(['echo "$1"x', 'printf "%480s%s" . "$1" >&2; exit 1'])(
    'shows no start of a secret after %s',
    async (script) => {
      const { run } = project({ 'say.sh': script }, [['say', { token: `\${TOKEN}` }]]);
      const error = await run({ variables: { TOKEN: 'Zq9'.repeat(60) } }).catch(String);
      expect(error).toContain(`\${TOKEN}`);
      expect(error).not.toContain('Zq9');
    },
  );

  test('says when a shell step has left nothing to read', async () => {
    const { run } = project({}, [['single', { command: 'echo a,b' }], 'concatenate']);
    await expect(run()).rejects.toThrow('The shell step before it wrote no file.');
  });

  describe('validates a foreign key', () => {
    const validating = (children: string, reference: object) => {
      const fields = ['id', 'parent'].map((name) => ({ name, type: 'integer' }));
      return project({ 'child.csv': `id,parent\n${children}`, 'other.csv': 'n\n1\n7\n' }, [
        ['load', { from: 'child.csv', schema: { fields, foreignKeys: [{ fields: 'parent', reference }] } }],
        ['load', { from: 'other.csv' }],
        ['save', { to: 'out/' }, { validate: true }],
      ]);
    };

    test.each([
      ['a later resource', { resource: 'other', fields: 'n' }, 7],
      ['its own later rows', { resource: '', fields: 'id' }, 2],
    ])('to %s', async (_, reference, parent) => {
      const good = validating(`1,${parent}\n2,\n`, reference);
      await good.run();
      expect([good.read('out/child.csv'), good.read('out/other.csv')]).toEqual([
        `id,parent\n1,${parent}\n2,\n`,
        'n\n1\n7\n',
      ]);
      await expect(validating('1,1\n2,9\n', reference).run()).rejects.toThrow(/line 3.*"9" is not in/);
    });

    test.each([{ resource: 'absent' }, { resource: 'other', package: 'elsewhere' }])(
      'or says why not: %j',
      async (where) => {
        const { run, log } = validating('1,9\n', { ...where, fields: 'n' });
        await run();
        expect(log.join('\n')).toMatch(/warn \[save\] The foreign keys of "child" to .* are not validated/);
      },
    );
  });

  test('computes with a blank column as with nulls', async () => {
    const fields = [
      { target: 'sum', operation: 'sum', source: ['a', 'blank'] },
      { target: 'none', operation: 'sum', source: 'empty' },
      { target: 'max', operation: 'max', source: ['a', 'b', 'void'] },
    ];
    const { run, read } = project({ 'in.csv': 'a,b,blank,empty,void\n9,10,,,\n' }, [
      ['load', { from: 'in.csv' }],
      ['derive', { fields }],
      ['save', { to: 'out.ndjson' }],
    ]);
    await run();
    expect(JSON.parse(read('out.ndjson'))).toMatchObject({ sum: 9, none: null, max: 10 });
  });
});

test('a name that is no regular expression is only a name', async () => {
  const loading = ['load', { from: 'in.csv' }];
  const { run, read } = project({ 'in.csv': 'C++,n\n1,2\n' }, [
    loading,
    ['delete_fields', { fields: 'C++' }],
    ['save', { to: 'out.csv' }],
  ]);
  await run();
  expect(read('out.csv')).toBe('n\n2\n');
  const { run: runWrongly } = project({ 'in.csv': 'n\n1\n' }, [loading, ['print', { resources: 'in(' }]]);
  await expect(runWrongly()).rejects.toMatchObject({ code: 'NOT_FOUND' });
});
